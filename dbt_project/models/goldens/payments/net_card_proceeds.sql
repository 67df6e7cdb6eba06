{#
domain: payments
unit: usd
asks:
  - What did our shop net from card payments in {period}, after completed card refunds, chargebacks and all of Stripe's
    fees? Add back chargebacks we won, and count each on the day the money moved.
  - Take our card payments in {period}, subtract the completed card refunds, chargebacks and Stripe fees of every kind
    in that time, and add the chargeback money returned to us in it. How many dollars are left?
  - In dollars, what were our net card proceeds for {period}? I mean card payments plus chargebacks won back, less
    completed card refunds, chargebacks and all Stripe fees, each on the day the money moved.
#}
select
    period,
    sum(amount_cents) filter (kind = 'charge') / 100 as part_payments,
    sum(-amount_cents * (kind = 'refund')::int) / 100 as part_refunds,
    sum(-amount_cents * (kind in ('dispute', 'dispute_reversal'))::int) / 100 as part_net_chargebacks,
    sum(fee_cents) / 100 as part_fees,
    sum(net_cents) / 100 as value
from {{ ref('balance_entries') }}
join {{ ref('periods') }} on day = created_on and grain in ('month', 'quarter')
group by period
