{#
tier: prescriptive
domain: products
answer: rubric
unit: usd
incident: product_mix_shift
size: what the change of mix alone took off the average price of a unit
asks:
  - >-
    Gross sales per unit sold fell in the two weeks from {since}, and the sales team wants an across-the-board price
    rise. What should we do? Back your advice with an estimate of the main cause's own effect, in dollars per unit.
  - >-
    The average price of the items we sold, before discounts, dropped in the fortnight starting {since}. Should we raise
    all our prices in response, or do something else? Include a figure for the main cause's own effect, in dollars per
    item.
criteria:
  - It says that the average fell because sales shifted towards cheap {subject}, while prices themselves had gone up.
  - It advises against a general price rise as the remedy.
decoys:
  - Prices were cut.
  - Discounts were deeper.
example: >-
  Do not raise prices on this account: they had already gone up. Sales shifted towards cheap {subject}, and that mix
  alone took about {value} off the average unit. Track prices like for like, and bundle dearer goods with {subject}.
#}
select since, value from {{ ref('why_average_item_price_fell') }}
