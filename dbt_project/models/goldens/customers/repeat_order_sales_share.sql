{#
domain: customers
unit: percent
asks:
  - What percentage of net sales in {period} came from repeat orders, meaning any order after a customer's first ever?
  - In {period}, what percentage of our net sales was from orders other than the customer's very first?
  - How much of net sales in {period}, as a percentage, came from customers' second or later orders with us?
#}
with repeats as (
    select order_id, net_cents as repeat_cents from {{ ref('customer_sales') }} where nth > 1
)

select
    period,
    sum(repeat_cents) / 100 as part_repeat_sales,
    sum(net_cents) / 100 as part_net_sales,
    100 * part_repeat_sales / part_net_sales as value
from {{ ref('sales') }}
left join repeats using (order_id)
join {{ ref('periods') }} on day = ordered_on and grain in ('month', 'quarter')
group by period
having count(repeat_cents) >= 12
