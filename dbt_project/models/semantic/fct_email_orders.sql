select order_id, ordered_at, ordered_on, kind, name as message, total_cents
from {{ ref('email_orders') }}
