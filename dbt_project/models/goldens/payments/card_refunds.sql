{#
domain: payments
unit: usd
asks:
  - How many dollars did we refund to customers' cards in {period}, refunds for cancelled orders included?
  - Including those for cancelled orders, what did the refunds that went back to shoppers through Stripe in {period}
    come to, in dollars?
  - In dollars, how much did customers get back in card refunds during {period}, counting cancellations too?
#}
select period, -sum(amount_cents) / 100 as value
from {{ ref('balance_entries') }}
join {{ ref('periods') }} on day = created_on and grain in ('month', 'quarter')
where kind = 'refund'
group by all
having count(*) >= 10
