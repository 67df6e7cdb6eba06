{#
domain: sales
answer: ranking
unit: usd
asks:
  - Which three discount codes took the most dollars off customers' orders in {period}? Rank them.
  - Rank the top three discount codes of {period} by the total discount they gave on orders.
  - Which three codes cost us the most in discounts on orders placed in {period}, costliest first?
#}
select period, discount_code as label, sum(discount_cents) / 100 as value
from {{ ref('sales') }}
join {{ ref('periods') }} on day = ordered_on and grain in ('month', 'quarter')
where discount_code is not null
group by all
