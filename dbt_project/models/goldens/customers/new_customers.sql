{#
domain: customers
asks:
  - How many new customers did we gain in {period}?
  - How many people placed their first order with us in {period}?
  - What was our count of first-time customers for {period}?
#}
select period, count(*) as value
from {{ ref('customer_sales') }}
join {{ ref('periods') }} on day = ordered_on and grain in ('week', 'month')
where nth = 1
group by all
