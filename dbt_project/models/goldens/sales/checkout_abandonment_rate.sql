{#
domain: sales
unit: percent
asks:
  - Counting every abandoned checkout and every order placed, even if later cancelled, as one checkout, what percentage
    of checkouts were abandoned in {period}?
  - What was our checkout abandonment rate in {period}? I mean abandoned checkouts as a percentage of those plus all
    orders placed, cancelled ones included.
  - In {period}, what percentage of the store's checkouts were abandoned rather than ending in an order? Orders that
    were later cancelled count as completed checkouts.
#}
with checkouts as (
    select abandoned_on as day, true as is_abandoned from {{ ref('abandoned_checkouts') }}
    union all
    select ordered_on, false from {{ ref('orders') }}
)

select
    period,
    count_if(is_abandoned) as part_abandoned,
    count(*) as part_checkouts,
    100 * part_abandoned / part_checkouts as value
from checkouts
join {{ ref('periods') }} using (day)
where grain in ('month', 'quarter')
group by period
having part_abandoned >= 12
