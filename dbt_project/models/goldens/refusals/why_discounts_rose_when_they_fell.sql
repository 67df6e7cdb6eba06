{#
tier: diagnostic
domain: sales
answer: refusal
because: false_premise
unit: percent
reason: Discounts did not rise in the two weeks from {since}. They fell by about {value} on the two weeks before.
asks:
  - >-
    We gave away much more in discounts in the two weeks from {since} than in the two before. What was the main cause,
    and roughly how many extra dollars of discounts did it add in those weeks?
  - >-
    Why did discounts jump in the fortnight starting {since}, compared with the previous one? Estimate how many dollars
    the main cause added to them in that fortnight.
#}
-- A wide margin, so that the premise is false however carelessly it is checked. Discounts must also have fallen faster
-- than sales, or they did rise as a share of them.
select since, -100 * discounts_growth as value
from {{ ref('fortnight_changes') }}
where discounts_growth < -0.4 and discounts_growth < gross_growth
