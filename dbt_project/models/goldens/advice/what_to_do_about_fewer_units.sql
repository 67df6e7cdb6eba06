{#
tier: prescriptive
domain: products
answer: rubric
incident: price_rise
effect: units
size: the units that went unsold because of it over the two weeks
asks:
  - >-
    We sold fewer units in the two weeks from {since} than in the two before. What should we do about it? Back your
    advice with an estimate of the units that the main cause cost us in those two weeks.
  - >-
    The number of items sold dropped in the fortnight starting {since}. What do you recommend, and why? Include a figure
    for the units that the main cause cost us in those two weeks.
criteria:
  - It ties the drop to the price rise on {subject}.
  - >-
    It gives a recommendation on the prices of {subject} in particular: to roll the rise back, reduce it, test it, or
    keep it on the strength of its profit.
decoys:
  - Products were out of stock.
  - Fewer people visited the site.
example: >-
  Roll back part of the price rise on {subject} and test a smaller one, judging it by gross profit. Buyers were put off
  as soon as those prices went up, which cost about {value} units in two weeks.
#}
select since, value from {{ ref('why_units_sold_fell') }}
