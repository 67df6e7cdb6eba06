select
    order_id,
    orders.customer_id,
    orders.ordered_on,
    is_cancelled,
    orders.country,
    orders.region,
    orders.currency,
    orders.channel,
    orders.campaign,
    orders.device,
    orders.discount_code,
    nth as customer_order_number,
    coalesce(nth > 1, false) as is_repeat_order,
    orders.ordered_on - first_ordered_on as days_since_first_order,
    orders.ordered_on - previous_ordered_on as days_since_previous_order,
    orders.net_cents,
    orders.shipping_cents,
    orders.tax_cents,
    orders.gift_card_cents,
    orders.total_cents
from {{ ref('orders') }} as orders
left join {{ ref('customer_sales') }} as history using (order_id)
