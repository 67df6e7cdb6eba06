{#
tier: prescriptive
domain: email
answer: rubric
incident: mail_in_spam
effect: orders
size: the orders lost to it over the two weeks
asks:
  - >-
    The Email channel brought far fewer orders in the two weeks from {since} than in the two before. What should we do
    about it? Back your advice with an estimate of the orders that the main cause cost us in those two weeks.
  - >-
    Orders from visits that came through our emails dropped in the fortnight starting {since}, and I don't want a
    repeat. What do you recommend, and why? Include a figure for the orders that the main cause cost us in those two
    weeks.
criteria:
  - It observes that opens collapsed while emails were still being sent.
  - It recommends work on deliverability, such as sender authentication, sender reputation or inbox placement.
decoys:
  - Fewer emails were sent, or the list shrank.
  - People who opened the emails were less willing to click or buy.
example: >-
  Audit our sender authentication and reputation, and monitor inbox placement. We sent as many emails as usual but opens
  collapsed, as when mail lands in spam, and that cost about {value} orders.
#}
select since, value from {{ ref('why_email_orders_fell') }}
