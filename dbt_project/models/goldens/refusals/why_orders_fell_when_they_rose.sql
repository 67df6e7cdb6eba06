{#
tier: diagnostic
domain: sales
answer: refusal
because: false_premise
unit: percent
reason: Orders did not fall in the two weeks from {since}. They rose by about {value} on the two weeks before.
asks:
  - >-
    Orders dropped in the two weeks from {since}, against the two before. What was the main cause, and roughly how many
    orders did it cost us in those two weeks?
  - >-
    Why did we take fewer orders in the fortnight starting {since} than in the one before? Put a number on the orders
    lost to the main cause in that fortnight.
  - >-
    What was the main reason that orders fell in the two weeks from {since} compared with the previous two, and about
    how many orders did it take out of those weeks?
#}
-- A wide margin, so that the premise is false however carelessly it is checked.
select since, 100 * orders_growth as value from {{ ref('fortnight_changes') }} where orders_growth > 0.2
