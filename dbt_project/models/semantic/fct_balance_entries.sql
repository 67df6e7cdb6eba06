select
    row_number() over (order by created_at, kind, amount_cents, fee_cents) as entry_id,
    created_at,
    created_on,
    kind,
    -amount_cents as outflow_cents,
    fee_cents,
    net_cents
from {{ ref('balance_entries') }}
