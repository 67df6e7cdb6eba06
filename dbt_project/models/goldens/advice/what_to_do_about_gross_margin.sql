{#
tier: prescriptive
domain: products
answer: rubric
unit: usd
incident: cost_rise
effect: cost_cents
size: the gross profit lost to it over the two weeks
asks:
  - >-
    Gross margin fell in the two weeks from {since}. What should we do about it? Back your advice with an estimate of
    the gross profit, in dollars, that the main cause cost us in those two weeks.
  - >-
    Our gross margin was lower in the fortnight starting {since} than in the one before, and I want it back. What do you
    recommend, and why? Include a figure for the gross profit, in dollars, that the main cause cost us in those two
    weeks.
criteria:
  - It identifies the higher unit cost of {subject} as the problem.
  - It recommends renegotiating or re-sourcing the supply of {subject}, or repricing those goods in particular.
decoys:
  - Discounts were deeper.
  - Selling prices were cut.
example: >-
  Renegotiate with the suppliers of {subject}, or find others, and reprice those goods if that fails. Their unit costs
  jumped while our prices stood still, which cost about {value} of gross profit in two weeks.
#}
select since, value from {{ ref('why_gross_margin_fell') }}
