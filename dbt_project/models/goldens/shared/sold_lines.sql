select
    order_id, customer_id, ordered_on, country, channel, sku, product, category, vendor, quantity, price_cents,
    lines.gross_cents, lines.discount_cents, lines.net_cents, unit_cost_cents::bigint * quantity as cost_cents,
    refunded_units, refunded_cents
from {{ ref('order_lines') }} as lines
join {{ ref('sales') }} using (order_id)
