-- Only Stripe sees the declines of checkouts that never became an order.
with by_card as (
    select
        charge_id as payment_id,
        order_id,
        'stripe' as gateway,
        succeeded,
        decline_code,
        currency,
        attempted_at,
        case
            when succeeded then {{ rule('charge_currency', 'amount_cents', 'local_amount') }}
            else {{ rule('charge_attempts', '0', 'local_amount') }}
        end as collected_cents,
        coalesce(fee_cents, 0) as fee_cents
    from {{ ref('stg_stripe__charges') }}
    left join {{ ref('stg_stripe__balance') }} on entry_id = balance_transaction_id
),

-- Only Shopify sees PayPal and gift cards.
by_other_means as (
    select
        paid.id::varchar,
        order_id,
        gateway,
        true,
        null,
        paid.currency,
        paid.created_at,
        -- An order in another currency is always paid in one piece, so its dollar total is the payment.
        case when {{ applies('presentment_currency') }} and paid.currency <> 'USD' then total_cents
            else {{ cents('amount') }} end,
        0
    from {{ source('shopify', 'transaction') }} as paid
    join {{ ref('stg_shopify__orders') }} using (order_id)
    where gateway <> 'stripe' and status = 'success' and kind <> 'refund'
        and {{ without('transaction_kinds', "kind = 'capture'") }}
)

select *, {{ shop_date('attempted_at') }} as attempted_on
from (from by_card union all from by_other_means)
