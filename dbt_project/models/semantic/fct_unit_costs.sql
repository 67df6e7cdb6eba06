select sku || ' from ' || effective_on as cost_id, sku, product, effective_on, unit_cost_cents
from {{ ref('stg_finance__costs') }}
