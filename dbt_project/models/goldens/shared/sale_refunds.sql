select
    order_id, ordered_on, refunded_on, country, reason, goods_cents, refunds.shipping_cents, goodwill_cents,
    refunds.total_cents
from {{ ref('refunds') }} as refunds
join {{ ref('sales') }} using (order_id)
