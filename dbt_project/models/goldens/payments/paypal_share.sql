{#
domain: payments
unit: percent
asks:
  - By dollar value, what percentage of the payments we took in {period} came through PayPal? Count card, PayPal and
    gift card payments in the total.
  - Of all the dollars that shoppers paid in {period} by card, PayPal or gift card, what percentage was paid by PayPal?
  - What was PayPal's percentage share of our payments in {period}, in dollar terms, out of cards, PayPal and gift cards
    together?
#}
select
    period,
    sum(collected_cents) filter (gateway = 'paypal') / 100 as part_paypal,
    sum(collected_cents) / 100 as part_payments,
    100 * part_paypal / part_payments as value
from {{ ref('payments') }}
join {{ ref('periods') }} on day = attempted_on and grain in ('month', 'quarter')
group by period
having count_if(gateway = 'paypal') >= 12
