select
    payment_id,
    order_id,
    attempted_on,
    gateway,
    succeeded,
    decline_code,
    currency,
    collected_cents,
    fee_cents
from {{ ref('payments') }}
