{#
tier: prescriptive
domain: sales
answer: rubric
incident: checkout_failure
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
  - It recommends finding and fixing, or testing and monitoring, the checkout on {subject} devices in particular.
decoys:
  - Fewer people visited the site.
  - The card processor was declining more payments.
example: >-
  Find out what broke the checkout on {subject} devices, test it there before every release, and alert on its completion
  rate by device. Shoppers kept reaching the checkout but could not finish on {subject}, which cost about {value} orders
  in those two weeks.
#}
select since, value from {{ ref('why_orders_fell_at_checkout') }}
