select refund_id, order_id, refunded_on, reason, goods_cents, refunds.total_cents
from {{ ref('refunds') }} as refunds
join {{ ref('sales') }} as sales using (order_id)
