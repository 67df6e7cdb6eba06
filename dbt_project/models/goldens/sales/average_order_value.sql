{#
domain: sales
unit: usd
asks:
  - What was our average order value in {period}?
  - How much was the average order worth in {period}?
  - Give me the average order value for {period}.
#}
select period, sum(net_cents) / 100 as part_net_sales, count(*) as part_orders, part_net_sales / part_orders as value
from {{ ref('sales') }}
join {{ ref('periods') }} on day = ordered_on and grain in ('month', 'quarter')
group by period
