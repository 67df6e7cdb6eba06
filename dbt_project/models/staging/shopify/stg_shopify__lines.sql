with taxes as (
    select order_line_id, sum(rate::decimal(6, 4))::double as rate
    from {{ source('shopify', 'tax_line') }}
    group by 1
),

lines as (
    select
        line.*,
        orders.ordered_at,
        orders.taxes_included,
        coalesce(allocation.amount, 0) as allocated,
        -- Where taxes are included, they are in the price and the discount alike.
        1 + case when orders.taxes_included then coalesce(taxes.rate, 0) else 0 end as markup
    from {{ source('shopify', 'order_line') }} as line
    join {{ ref('stg_shopify__orders') }} as orders using (order_id)
    left join {{ source('shopify', 'discount_allocation') }} as allocation on allocation.order_line_id = line.id
    left join taxes on taxes.order_line_id = line.id
)

select
    id as line_id,
    order_id,
    ordered_at,
    taxes_included,
    product_id,
    sku,
    title as product,
    vendor,
    quantity,
    gift_card,
    -- A gift card is a liability when it is sold, and becomes a sale when it is spent.
    {{ without('gift_card_lines', 'gift_card') }} as is_goods,
    {{ cents('price / markup') }} as price_cents,
    {{ cents('allocated / markup') }} as allocated_cents,
    {{ cents('total_discount / markup') }} as stated_discount_cents
from lines
