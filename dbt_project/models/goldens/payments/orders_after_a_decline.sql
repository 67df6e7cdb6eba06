{#
domain: payments
asks:
  - How many orders placed in {period} went through only after at least one failed card attempt at that checkout?
    Include any that were later cancelled.
  - Counting orders that were later cancelled too, on how many orders in {period} did the card payment fail at least
    once before it succeeded?
  - In {period}, how many orders, cancelled ones included, were paid for on a retry after a failed card attempt?
#}
select period, count(*) as value
from {{ ref('orders') }}
join {{ ref('periods') }} on day = ordered_on and grain in ('month', 'quarter')
where order_id in (select order_id from {{ ref('payments') }} where not succeeded)
group by all
