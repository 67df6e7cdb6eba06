{#
tier: diagnostic
domain: sales
answer: cause
traps: [test_orders, staff_orders, echoed_orders, deleted_orders, free_replacements, recreated_orders]
size: the surplus orders that it accounts for
asks:
  - >-
    Shopify lists more orders for {period} than customers really placed, even counting those they later cancelled. What
    is the single biggest reason, and how many of the surplus orders does it explain?
  - >-
    A plain count of Shopify's orders for {period} comes out above the number that customers really placed, cancelled
    ones included. What is the largest cause of the gap, and how many orders is its part?
#}
select period, count(*) as value
from {{ ref('orders') }}
join {{ ref('periods') }} on day = ordered_on and grain = 'quarter' and days_since < 240
group by all
