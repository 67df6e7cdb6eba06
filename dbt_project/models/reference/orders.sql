with goods as (
    select
        order_id,
        sum(quantity * is_goods::int)::bigint as units,
        sum(price_cents * quantity * is_goods::int)::bigint as gross_cents,
        sum(allocated_cents)::bigint as discount_cents,
        sum(price_cents * quantity * gift_card::int)::bigint as gift_card_cents
    from {{ ref('stg_shopify__lines') }}
    group by 1
),

shipping as (
    select order_id, max(line.price) as price, coalesce(sum({{ cents('tax.price') }}), 0)::bigint as tax_cents
    from {{ source('shopify', 'order_shipping_line') }} as line
    left join {{ source('shopify', 'order_shipping_tax_line') }} as tax on tax.order_shipping_line_id = line.id
    group by 1
)

select
    order_id,
    case
        when record_id is null then {{ rule('guest_orders', 'people.customer_id', 'null') }}
        else {{ rule('duplicate_customers', 'people.customer_id', 'record_id') }}
    end as customer_id,
    ordered_at,
    {{ shop_date('ordered_at') }} as ordered_on,
    is_cancelled,
    country,
    region,
    currency,
    coalesce(origins.channel, case
        when referring_site is null then 'Direct'
        when regexp_matches(referring_site, 'google|bing') then 'Organic Search'
        when contains(referring_site, 'instagram') then 'Organic Social'
        else 'Referral'
    end) as channel,
    origins.campaign,
    case
        when regexp_matches(user_agent, 'iPad|Tablet') then 'tablet'
        when contains(user_agent, 'Mobile') then 'mobile'
        else 'desktop'
    end as device,
    codes.code as discount_code,
    units,
    gross_cents,
    discount_cents,
    gross_cents - discount_cents as net_cents,
    {{ cents('shipping.price') }} - shipping.tax_cents * taxes_included::int as shipping_cents,
    orders.tax_cents,
    gift_card_cents,
    total_cents
from {{ ref('stg_shopify__orders') }} as orders
join goods using (order_id)
join shipping using (order_id)
left join {{ ref('stg_shopify__people') }} as people using (email)
left join {{ ref('stg_shopify__origins') }} as origins using (order_id)
left join {{ source('shopify', 'order_discount_code') }} as codes using (order_id)
