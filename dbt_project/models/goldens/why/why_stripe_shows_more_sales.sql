{#
tier: diagnostic
domain: payments
answer: cause
unit: usd
traps: [stripe_test_mode, shared_stripe_account]
size: the part of the gap that it accounts for
asks:
  - >-
    The charges credited to our Stripe balance in {period}, in dollars before fees, add up to more than the shop's
    customers paid by card. What is the main reason, and how many dollars does it explain?
  - >-
    Finance totalled the charges in our Stripe balance for {period}, in dollars before fees, and got more than the
    shop's card payments. What is the biggest cause of the gap, and how large is its part in dollars?
#}
select period, sum(amount_cents) / 100 as value
from {{ ref('balance_entries') }}
join {{ ref('periods') }} on day = created_on and grain = 'quarter'
where kind = 'charge'
group by all
