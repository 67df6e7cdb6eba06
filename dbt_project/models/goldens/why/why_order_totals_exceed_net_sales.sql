{#
tier: diagnostic
domain: sales
answer: cause
unit: usd
reason: Order totals include tax and shipping (and some gift cards sold), which net sales leave out.
size: the whole gap
decoys:
  - Refunds or discounts make up the gap.
asks:
  - >-
    For the very same orders, those of {period} that were not cancelled, the totals that customers were charged add up
    to more than our net sales. What makes up the gap, and how large is it in dollars altogether?
  - >-
    Why were customers billed more for their orders of {period}, leaving out cancelled ones, than we report as net sales
    on those orders? Explain the difference and give its total in dollars.
#}
select period, sum(total_cents - net_cents) / 100 as value
from {{ ref('sales') }}
join {{ ref('periods') }} on day = ordered_on and grain = 'quarter'
group by all
