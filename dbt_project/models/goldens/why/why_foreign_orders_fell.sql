{#
tier: diagnostic
domain: sales
answer: cause
incident: shipping_surcharge
effect: orders
size: the orders lost to it over the two weeks
decoys:
  - The exchange rate moved.
  - Deliveries abroad became slower.
asks:
  - >-
    Orders from outside the United States fell in the two weeks from {since}, against the two before. What was the main
    cause, and roughly how many orders did it cost us in those weeks?
  - >-
    Why did we take fewer orders from abroad in the fortnight starting {since} than in the previous one? Estimate the
    orders lost to the main cause in that fortnight.
#}
with counts as (
    select
        since,
        count_if(phase = 'before' and country = subject) as hit_before,
        count_if(phase = 'during' and country = subject) as hit_during,
        count_if(phase = 'before' and country <> subject) as rest_before,
        count_if(phase = 'during' and country <> subject) as rest_during
    from {{ ref('sales') }}
    join {{ ref('windows') }} on day = ordered_on and event = 'shipping_surcharge'
    where country <> 'United States'
    group by all
)

-- The other foreign markets show how it would have ordered anyway.
select since, hit_before * rest_during / rest_before - hit_during as value
from counts
where hit_during + rest_during < 0.95 * (hit_before + rest_before)
    and hit_before - hit_during > 1.5 * (rest_before - rest_during)
