select
    kind,
    created_at,
    {{ shop_date('created_at') }} as created_on,
    amount_cents,
    fee_cents,
    amount_cents - fee_cents as net_cents
from {{ ref('stg_stripe__balance') }}
-- Balance entries carry no flags, so they follow their charge or refund.
where (kind <> 'charge' or source_id in (select charge_id from {{ ref('stg_stripe__charges') }}))
    and {{ without('payouts_in_balance', "kind = 'payout'") }}
    and source_id not in (
        select id from {{ source('stripe', 'refund') }} where {{ applies('failed_refunds') }} and status = 'failed'
    )
