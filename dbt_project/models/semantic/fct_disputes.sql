select dispute_id, order_id, opened_on, reason, status, amount_cents
from {{ ref('disputes') }}
