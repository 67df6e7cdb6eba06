{#
domain: sales
unit: usd
asks:
  - Leaving cancelled orders aside, how many dollars did we refund to customers in {period}?
  - What did the refunds we gave in {period} add up to in dollars, not counting those for cancelled orders?
  - How much money did we give back in refunds during {period}, on orders that weren't cancelled?
#}
select period, sum(total_cents) / 100 as value
from {{ ref('sale_refunds') }}
join {{ ref('periods') }} on day = refunded_on and grain in ('month', 'quarter')
group by all
having count(*) >= 10
