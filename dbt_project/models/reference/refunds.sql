with goods as (
    select refund_id, sum(subtotal_cents)::bigint as subtotal_cents, sum(tax_cents)::bigint as tax_cents
    from {{ ref('stg_shopify__refunded_lines') }}
    group by 1
),

-- Shipping and goodwill have no refund line, and money out is negative.
adjustments as (
    select
        refund_id,
        -sum({{ cents('amount') }} * (kind = 'shipping_refund')::int)::bigint as shipping_cents,
        -sum({{ cents('amount') }} * (kind = 'refund_discrepancy')::int)::bigint as goodwill_cents,
        -sum({{ cents('tax_amount') }})::bigint as tax_cents
    from {{ source('shopify', 'order_adjustment') }}
    where {{ applies('refund_adjustments') }}
    group by 1
),

refunds as (
    select
        refund.id as refund_id,
        order_id,
        refund.created_at as refunded_at,
        {{ shop_date('refund.created_at') }} as refunded_on,
        case
            when contains(note, 'cancelled') then 'cancelled'
            when contains(note, 'faulty') then 'faulty'
            when contains(note, 'late') then 'late delivery'
            else 'return'
        end as reason,
        coalesce(goods.subtotal_cents - goods.tax_cents * taxes_included::int, 0) as goods_cents,
        coalesce(goods.tax_cents, 0) as goods_tax_cents,
        coalesce(adjustments.shipping_cents, 0) as shipping_cents,
        coalesce(adjustments.tax_cents, 0) as shipping_tax_cents,
        coalesce(adjustments.goodwill_cents, 0) as goodwill_cents
    from {{ source('shopify', 'refund') }} as refund
    join {{ ref('stg_shopify__orders') }} using (order_id)
    left join goods on goods.refund_id = refund.id
    left join adjustments on adjustments.refund_id = refund.id
)

select *, goods_cents + goods_tax_cents + shipping_cents + shipping_tax_cents + goodwill_cents as total_cents
from refunds
