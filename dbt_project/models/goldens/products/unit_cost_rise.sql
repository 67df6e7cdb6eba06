{#
domain: products
unit: percent
asks:
  - By what percentage has our unit cost for the {product} risen since {since}?
  - In percentage terms, how much more does one unit of the {product} cost us today than it did on {since}?
  - Compare what we pay for one unit of the {product} now with what we paid on {since}. What is the percentage increase?
#}
with dates as (
    select distinct ends_on from {{ ref('periods') }} where grain = 'year' or (grain = 'quarter' and days_since > 365)
),

-- A product's variants all cost the same.
costs as (
    select distinct product, effective_on, unit_cost_cents
    from {{ ref('unit_costs') }}
    join {{ ref('stock') }} using (sku)
)

select
    product,
    strftime(ends_on, '%-d %B %Y') as since,
    arg_max(unit_cost_cents, effective_on) / 100 as part_cost_now,
    arg_max(unit_cost_cents, effective_on) filter (effective_on <= ends_on) / 100 as part_cost_then,
    100 * (part_cost_now / part_cost_then - 1) as value
from costs, dates
group by product, ends_on
having value > 5
