select
    order_id, customer_id, ordered_at, ordered_on, country, region, currency, channel, campaign, device,
    discount_code, units, gross_cents, discount_cents, net_cents, shipping_cents, tax_cents, gift_card_cents, total_cents
from {{ ref('orders') }}
where not is_cancelled
