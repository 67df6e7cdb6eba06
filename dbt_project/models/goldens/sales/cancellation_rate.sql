{#
domain: sales
unit: percent
asks:
  - Of all the orders placed in {period}, what percentage ended up cancelled?
  - What percentage of the orders that customers placed in {period} were later cancelled?
  - Give me our cancellation rate for orders placed in {period}, as a percentage of all of them, cancelled or not.
#}
select
    period,
    count_if(is_cancelled) as part_cancelled,
    count(*) as part_placed,
    100 * part_cancelled / part_placed as value
from {{ ref('orders') }}
join {{ ref('periods') }} on day = ordered_on and grain in ('month', 'quarter', 'year')
group by period
having part_cancelled >= 8
