{#
domain: sales
asks:
  - How many orders did we take in {period}?
  - What was our order count for {period}?
  - How many orders did customers place in {period}?
#}
select period, count(*) as value
from {{ ref('sales') }}
join {{ ref('periods') }} on day = ordered_on and grain in ('week', 'month')
group by all
