{#
domain: products
unit: percent
asks:
  - What percentage of the units we sold in the {category} category in {period} have since been returned?
  - Of the units ordered from the {category} category in {period}, what percentage came back as returns, whenever that
    was?
  - Give me the return rate to date, as a percentage of units, for what we sold in the {category} category in {period}.
#}
select
    period,
    category,
    sum(refunded_units) as part_returned_units,
    sum(quantity) as part_sold_units,
    100 * part_returned_units / part_sold_units as value
from {{ ref('sold_lines') }}
join {{ ref('periods') }} on day = ordered_on and grain in ('quarter', 'year') and days_since > 84
group by period, category
having part_returned_units >= 8
