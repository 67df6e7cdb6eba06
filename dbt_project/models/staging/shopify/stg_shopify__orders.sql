{% set orders = source('shopify', 'order') %}

select
    id as order_id,
    customer_id as record_id,
    lower(trim(email)) as email,
    -- Imported orders were created on the day of the move, but keep their time as `processed_at`.
    {{ rule('imported_history', 'processed_at', 'created_at') }} as ordered_at,
    cancelled_at is not null as is_cancelled,
    shipping_address_country as country,
    shipping_address_province as region,
    presentment_currency as currency,
    {{ rule('tax_inclusive_prices', 'taxes_included', 'false') }} as taxes_included,
    {{ cents('total_tax') }} as tax_cents,
    {{ cents('total_price') }} as total_cents,
    referring_site,
    client_details_user_agent as user_agent
from {{ orders }}
where {{ without('test_orders', 'test') }}
    and {{ without('deleted_orders', '_fivetran_deleted') }}
    and {{ without('echoed_orders', 'source_name = ' ~ parameter('echoing_app')) }}
    and id not in (
        select order_id from {{ source('shopify', 'order_tag') }}
        where {{ applies('staff_orders') }} and value = {{ parameter('staff_tag') }}
        union all
        select order_id from {{ source('shopify', 'order_discount_code') }}
        where {{ applies('free_replacements') }} and code = {{ parameter('replacement_code') }}
    )
    -- Of an order and its recreation, the recreation is the purchase.
    and {{ without('recreated_orders', 'name || ' ~ parameter('recreated_suffix') ~ ' in (select name from ' ~ orders ~ ')') }}
