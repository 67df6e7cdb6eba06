with costs as (
    select sku, arg_max(unit_cost_cents, effective_on) as latest_cents from {{ ref('unit_costs') }} group by 1
)

select
    sku || ' at ' || warehouse as stock_id,
    {{ parameter('as_of') }}::date as counted_on,
    sku,
    product,
    category,
    warehouse,
    available_units,
    incoming_units,
    available_units * latest_cents as value_cents
from {{ ref('stock') }} as stock
left join costs using (sku)
