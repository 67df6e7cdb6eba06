{% set to_cents = rule('stripe_minor_units', '1', '100') %}

select
    id as entry_id,
    source as source_id,
    reporting_category as kind,
    created as created_at,
    amount * {{ to_cents }} as amount_cents,
    fee * {{ to_cents }} as fee_cents
from {{ source('stripe', 'balance_transaction') }}
