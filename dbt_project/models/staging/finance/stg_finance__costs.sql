select sku, product, category, effective_date as effective_on, {{ cents('unit_cost_usd') }} as unit_cost_cents
from {{ source('finance', 'product_costs') }}
