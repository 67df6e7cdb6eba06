with lines as (
    select
        *,
        {{ shop_date('ordered_at') }} as ordered_on,
        price_cents * quantity as gross_cents,
        {{ rule('blank_line_discounts', 'allocated_cents', 'stated_discount_cents') }} as discount_cents
    from {{ ref('stg_shopify__lines') }}
    -- Joining lines to the catalogue would lose those of deleted products, so the category comes by SKU.
    where is_goods and ({{ applies('deleted_products') }} or product_id is not null)
),

costs as (
    select
        *,
        lead(effective_on, 1, '9999-01-01'::date) over (partition by sku order by effective_on) as replaced_on,
        arg_max(unit_cost_cents, effective_on) over (partition by sku) as latest_cents
    from {{ ref('stg_finance__costs') }}
)

select
    line_id,
    order_id,
    lines.sku,
    lines.product,
    case when gift_card then 'Gift Cards' else category end as category,
    vendor,
    quantity,
    price_cents,
    gross_cents,
    discount_cents,
    gross_cents - discount_cents as net_cents,
    coalesce({{ rule('current_cost_only', 'unit_cost_cents', 'latest_cents') }}, 0) as unit_cost_cents,
    coalesce(refunded.units, 0) as refunded_units,
    coalesce(refunded.subtotal_cents - refunded.tax_cents * taxes_included::int, 0) as refunded_cents
from lines
left join costs on costs.sku = lines.sku and ordered_on >= effective_on and ordered_on < replaced_on
left join {{ ref('stg_shopify__refunded_lines') }} as refunded using (line_id)
