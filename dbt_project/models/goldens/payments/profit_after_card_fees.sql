{#
domain: payments
unit: usd
asks:
  - What was our gross profit on orders placed in {period}, after Stripe's fees for processing those orders' payments?
    Leave out cancelled orders and chargeback fees.
  - For the uncancelled orders of {period}, take gross profit and subtract the card processing fees on them, but not
    chargeback fees. How many dollars remain?
  - How much gross profit did orders from {period} leave once their card processing fees were paid? Ignore cancelled
    orders and chargeback fees.
#}
with costs as (
    select order_id, sum(cost_cents) as cost_cents from {{ ref('sold_lines') }} group by all
),

fees as (
    select order_id, sum(fee_cents) as fee_cents from {{ ref('payments') }} group by all
)

select
    period,
    sum(net_cents) / 100 as part_net_sales,
    sum(cost_cents) / 100 as part_cost,
    sum(fee_cents) / 100 as part_fees,
    part_net_sales - part_cost - part_fees as value
from {{ ref('sales') }}
left join costs using (order_id)
left join fees using (order_id)
join {{ ref('periods') }} on day = ordered_on and grain in ('month', 'quarter')
group by period
