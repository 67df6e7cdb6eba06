{#
tier: prescriptive
domain: sales
answer: rubric
incident: pull_forward
effect: orders
effect_phase: after
size: the orders that moved out of those two weeks into the promotion
asks:
  - >-
    Orders were well below their normal level in the two weeks from {since}. What should we do about it? Back your
    advice with an estimate of how many orders short of a normal fortnight the main cause left us.
  - >-
    We took unusually few orders in the fortnight starting {since}, and I'd like to avoid such slumps. What do you
    recommend, and why? Include a figure for how many orders short of a normal fortnight the main cause left us.
criteria:
  - It says that the promotion just before ({subject}) mostly moved orders earlier rather than adding any.
  - >-
    It advises against repeating that promotion as it was, or advises judging such promotions together with the weeks
    after them.
decoys:
  - Checkout or card payments were failing.
  - Ad spend was cut.
  - The shop needs another sitewide discount to fill the gap.
example: >-
  Do not repeat the {subject} promotion as it was, and judge any other over the following weeks too. It pulled about
  {value} orders out of this fortnight into the one before, at a discount, and added next to none.
#}
select since, value from {{ ref('why_orders_fell_after_a_rush') }}
