select
    line_id,
    order_id,
    ordered_on,
    sku,
    product,
    category,
    vendor,
    quantity,
    lines.gross_cents,
    lines.discount_cents,
    lines.net_cents,
    unit_cost_cents * quantity as cost_cents,
    refunded_units,
    refunded_cents
from {{ ref('order_lines') }} as lines
join {{ ref('sales') }} as sales using (order_id)
