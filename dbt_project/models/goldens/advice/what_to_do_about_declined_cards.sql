{#
tier: prescriptive
domain: payments
answer: rubric
incident: card_declines
effect: orders
size: the orders lost to it over the two weeks
asks:
  - >-
    Orders dropped in the two weeks from {since}, and I don't want a repeat. What should we do about it? Back your
    advice with an estimate of the orders that the main problem cost us in those two weeks.
  - >-
    We took far fewer orders in the fortnight starting {since} than in the one before, and need to stop that happening
    again. What do you recommend, and why? Include a figure for the orders that the main problem cost us in those two
    weeks.
criteria:
  - It identifies a surge in declined card payments as the problem.
  - >-
    It recommends acting on card payments themselves, such as taking the declines up with the processor, alerting on the
    decline rate, or offering a fallback way to pay.
decoys:
  - Fewer people visited the site.
  - Checkout was broken on one kind of device.
example: >-
  Take the surge of card declines up with Stripe, alert on the daily decline rate, and offer PayPal whenever a card is
  refused. Declined cards cost about {value} orders in those two weeks, while shoppers kept reaching the checkout as
  usual.
#}
select since, value from {{ ref('why_orders_fell_at_payment') }}
