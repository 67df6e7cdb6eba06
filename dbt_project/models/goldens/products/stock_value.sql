{#
domain: products
unit: usd
asks:
  - What is our stock in the {category} category worth today, at current unit cost?
  - Valued at what each unit costs us now, how many dollars of stock do we have available in the {category} category?
  - At today's unit costs, what is the value of the units available to sell in the {category} category?
#}
with costs as (
    select sku, arg_max(unit_cost_cents, effective_on)::bigint as cost_cents
    from {{ ref('unit_costs') }}
    group by all
)

select category, sum(available_units * cost_cents) / 100 as value
from {{ ref('stock') }}
join costs using (sku)
group by all
