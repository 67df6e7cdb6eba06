select checkout_id, abandoned_on, country
from {{ ref('abandoned_checkouts') }}
