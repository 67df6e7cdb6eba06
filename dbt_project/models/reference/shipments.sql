with scans as (
    select
        fulfillment_id,
        max(estimated_delivery_at) as promised_at,
        {{ rule(
            'repeated_deliveries',
            "min(happened_at) filter (status = 'delivered')",
            "max(happened_at) filter (status = 'delivered')"
        ) }} as delivered_at
    from {{ source('shopify', 'fulfillment_event') }}
    group by 1
),

parcels as (
    select
        order_id,
        case
            when {{ applies('aliased_carrier') }} and tracking_company = {{ parameter('carrier_alias') }}
                then {{ parameter('aliased_carrier') }}
            else tracking_company
        end as carrier,
        location.name as warehouse,
        parcel.created_at as shipped_at,
        {{ shop_date('parcel.created_at') }} as shipped_on,
        delivered_at,
        {{ shop_date('delivered_at') }} as delivered_on,
        {{ shop_date('promised_at') }} as promised_on
    from {{ source('shopify', 'fulfillment') }} as parcel
    join {{ ref('stg_shopify__orders') }} using (order_id)
    join {{ source('shopify', 'location') }} as location on location.id = parcel.location_id
    join scans on scans.fulfillment_id = parcel.id
)

select *, delivered_on > promised_on as is_late
from parcels
