-- One person can have several records, with their email typed in different ways.
select lower(trim(email)) as email, min(id) as customer_id
from {{ source('shopify', 'customer') }}
group by 1
