select customer_id, first_ordered_on
from {{ ref('customer_sales') }}
where nth = 1
