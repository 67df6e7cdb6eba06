select
    refund_id,
    order_line_id as line_id,
    quantity::bigint as units,
    {{ cents('subtotal') }} as subtotal_cents,
    {{ cents('total_tax') }} as tax_cents
from {{ source('shopify', 'order_line_refund') }}
