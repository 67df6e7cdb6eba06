{{ config(materialized='table') }}

select
    f.order_id,
    f.tracking_number,
    case when f.tracking_company like 'USPS%' then 'USPS' else f.tracking_company end as courier,
    l.name as depot
from {{ source('shop', 'fulfillment') }} f
join {{ source('shop', 'places') }} l on l.id = f.location_id
