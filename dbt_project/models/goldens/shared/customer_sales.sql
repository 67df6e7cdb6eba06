select
    *,
    row_number() over history as nth,
    first_value(ordered_on) over history as first_ordered_on,
    lag(ordered_on) over history as previous_ordered_on
from {{ ref('sales') }}
where customer_id is not null
window history as (partition by customer_id order by ordered_at, order_id)
