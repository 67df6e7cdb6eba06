select sku, effective_on, unit_cost_cents
from {{ ref('stg_finance__costs') }}
