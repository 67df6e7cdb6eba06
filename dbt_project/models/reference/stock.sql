with states as (
    select
        inventory_level_id,
        -- What is on hand already includes what is available and committed, and what is incoming has not arrived.
        sum(quantity) filter (name = 'available' or not {{ applies('inventory_states') }})::bigint as available_units,
        sum(quantity) filter (name = 'committed')::bigint as committed_units,
        sum(quantity) filter (name = 'incoming')::bigint as incoming_units
    from {{ source('shopify', 'inventory_quantity') }}
    group by 1
)

select
    variant.sku,
    product.title as product,
    product.product_type as category,
    location.name as warehouse,
    available_units,
    committed_units,
    incoming_units
from states
join {{ source('shopify', 'inventory_level') }} as level on level.id = inventory_level_id
join {{ source('shopify', 'location') }} as location on location.id = level.location_id
join {{ source('shopify', 'product_variant') }} as variant using (inventory_item_id)
join {{ source('shopify', 'product') }} as product on product.id = variant.product_id
