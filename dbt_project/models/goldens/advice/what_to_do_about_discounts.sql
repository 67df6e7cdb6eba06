{#
tier: prescriptive
domain: sales
answer: rubric
unit: usd
incident: leaked_code
effect: discount_cents
size: the extra discounts given because of it over the two weeks
asks:
  - >-
    Discounts ate far more of our sales than usual in the two weeks from {since}, and I don't want a repeat. What should
    we do about it? Back your advice with an estimate of the extra discounts, in dollars, that the main cause added in
    those two weeks.
  - >-
    We gave away much more in discounts in the fortnight starting {since} than in the one before. What do you recommend,
    and why? Include a figure for the extra discounts, in dollars, that the main cause added in those two weeks.
criteria:
  - It recommends disabling, replacing or restricting the code {subject} in particular.
decoys:
  - The usual welcome and loyalty codes were too generous.
example: >-
  Disable {subject} and issue single-use codes in its place. It was meant for a few people but spread, and added about
  {value} of discounts in those two weeks. The other codes behaved as usual, so leave them alone.
#}
select since, value from {{ ref('why_discounts_rose') }}
