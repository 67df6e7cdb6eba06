{#
domain: products
unit: days
asks:
  - If the {product} kept selling at its average daily rate of {period}, how many days would today's stock last? Don't
    round to whole days.
  - How many days of cover does our current stock of the {product} give, at the average units sold per day in {period}?
    Include the fraction of a day.
  - Take the units of the {product} that we can sell today. How many days' worth is that, unrounded, at its average
    daily unit sales in {period}?
#}
with held as (
    select product, sum(available_units) as units from {{ ref('stock') }} group by all
)

select
    period,
    product,
    held.units as part_stock,
    sum(quantity) as part_sold_units,
    part_stock * (ends_on - starts_on + 1) / part_sold_units as value
from {{ ref('sold_lines') }}
join {{ ref('periods') }} on day = ordered_on and grain = 'month' and days_since <= 75
join held using (product)
group by period, product, held.units, starts_on, ends_on
having part_sold_units >= 10
