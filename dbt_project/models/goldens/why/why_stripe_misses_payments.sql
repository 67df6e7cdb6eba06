{#
tier: diagnostic
domain: payments
answer: cause
unit: usd
reason: Many orders are paid by other means, chiefly PayPal, which never pass through Stripe.
size: the payments that did not go through Stripe
decoys:
  - Stripe's fees or refunds make up the gap.
  - Some of Stripe's data is missing from the warehouse.
asks:
  - >-
    Shoppers' payments to us in {period} come to a good deal more than Stripe collected for the shop's orders, even
    before fees and refunds. What is the main reason, and how many dollars does it explain?
  - >-
    Why does Stripe show less collected for the shop's orders in {period}, before fees and refunds, than shoppers paid
    us? Give the main cause and its size in dollars.
#}
select period, sum(collected_cents) filter (gateway <> 'stripe') / 100 as value
from {{ ref('payments') }}
join {{ ref('periods') }} on day = attempted_on and grain = 'quarter'
group by all
