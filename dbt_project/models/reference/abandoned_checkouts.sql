select
    id as checkout_id,
    {{ shop_date('created_at') }} as abandoned_on,
    shipping_address_country as country,
    presentment_currency as currency
from {{ source('shopify', 'abandoned_checkout') }}
