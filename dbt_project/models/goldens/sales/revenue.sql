{#
domain: sales
unit: usd
asks:
  - What was our revenue in {period}?
  - How much revenue did we make in {period}?
  - Give me total revenue for {period}, in dollars.
#}
with movements as (
    select ordered_on as day, net_cents, 0 as returned_cents from {{ ref('sales') }}
    union all
    select refunded_on, 0, goods_cents from {{ ref('sale_refunds') }}
)

select
    period,
    sum(net_cents) / 100 as part_net_sales,
    sum(returned_cents) / 100 as part_returns,
    sum(net_cents - returned_cents) / 100 as value
from movements
join {{ ref('periods') }} using (day)
where grain in ('week', 'month', 'quarter')
group by period
