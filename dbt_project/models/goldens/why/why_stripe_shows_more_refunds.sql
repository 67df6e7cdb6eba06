{#
tier: diagnostic
domain: payments
answer: cause
unit: usd
traps: [failed_refunds]
size: the part of the gap that it accounts for
decoys:
  - Chargebacks or fees are counted as refunds.
asks:
  - >-
    The refunds debited from our Stripe balance in {period}, in dollars, add up to more than our card customers got
    back. What is the main reason, and how many dollars does it explain?
  - >-
    Finance totalled the refund debits in our Stripe balance for {period}, in dollars, and got more than was really
    refunded to cards. What is the biggest cause of the gap, and how large is its part in dollars?
#}
select period, -sum(amount_cents) / 100 as value
from {{ ref('balance_entries') }}
join {{ ref('periods') }} on day = created_on and grain = 'quarter'
where kind = 'refund'
group by all
