select
    order_id,
    shipped_on,
    delivered_on,
    carrier,
    warehouse,
    delivered_at is not null as is_delivered,
    coalesce(is_late, false) as is_late,
    date_diff('second', ordered_at, shipped_at) / 3600 as hours_to_ship,
    date_diff('second', shipped_at, delivered_at) / 86400 as days_in_transit
from {{ ref('shipments') }} as shipments
join {{ ref('orders') }} as orders using (order_id)
