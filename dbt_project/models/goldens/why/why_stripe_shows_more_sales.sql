{#
tier: diagnostic
domain: payments
answer: cause
unit: usd
traps: [stripe_test_mode, shared_stripe_account]
size: the part of the gap that it accounts for
asks:
  - For {period}, Stripe shows more money coming in from card payments than the shop's own orders account for. What is the main reason, and how many dollars does it explain?
  - Finance says Stripe's card takings for {period} are higher than what our customers paid by card. What is the biggest cause of the gap, and how large is it in dollars?
#}
select period, sum(amount_cents) / 100 as value
from {{ ref('balance_entries') }}
join {{ ref('periods') }} on day = created_on and grain = 'quarter'
where kind = 'charge'
group by all
