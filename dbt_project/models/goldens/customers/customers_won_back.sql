{#
domain: customers
asks:
  - How many customers placed an order in {period} that came more than 120 days after their previous one?
  - In {period}, how many customers came back and ordered after a gap of more than 120 days since their last order?
  - How many lapsed customers did we win back in {period}, meaning they ordered again more than 120 days after their
    previous order?
#}
select period, count(distinct customer_id) as value
from {{ ref('customer_sales') }}
join {{ ref('periods') }} on day = ordered_on and grain in ('month', 'quarter')
where ordered_on - previous_ordered_on > 120
group by all
