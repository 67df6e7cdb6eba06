select
    dispute.id as dispute_id,
    order_id,
    {{ shop_date('created') }} as opened_on,
    {{ rule('charge_currency', '-amount_cents', 'amount') }} as amount_cents,
    reason,
    status
from {{ source('stripe', 'dispute') }} as dispute
join {{ ref('stg_stripe__charges') }} using (charge_id)
join {{ ref('stg_stripe__balance') }} on entry_id = dispute.balance_transaction
