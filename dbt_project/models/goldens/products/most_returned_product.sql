{#
domain: products
answer: label
unit: usd
asks:
  - Going by the day of the refund, which product had the highest dollar value of returns in {period}?
  - Among the returns we refunded in {period}, which product accounted for the most dollars?
  - Which product took the most off our revenue in {period} through returns refunded in that time?
#}
select period, product as label, sum(refunded_cents) / 100 as value
from {{ ref('sold_lines') }}
join {{ ref('sale_refunds') }} using (order_id)
join {{ ref('periods') }} on day = refunded_on and grain in ('month', 'quarter')
where refunded_units > 0
group by period, product
qualify sum(count(*)) over (partition by period) >= 20
