{#
tier: diagnostic
domain: sales
answer: cause
incident: checkout_failure
effect: orders
size: the orders lost to it over the two weeks
asks:
  - Orders dropped in the two weeks from {since}. What was the main cause, and roughly how many orders did it cost us?
  - Why did we take fewer orders in the fortnight starting {since} than in the one before? Put a number on the orders lost to the main cause.
#}
with orders as (
    select
        since,
        count_if(phase = 'before' and device = subject) as hit_before,
        count_if(phase = 'during' and device = subject) as hit_during,
        count_if(phase = 'before' and device <> subject) as rest_before,
        count_if(phase = 'during' and device <> subject) as rest_during
    from {{ ref('sales') }}
    join {{ ref('windows') }} on day = ordered_on and event = 'checkout_failure'
    group by all
)

-- The other devices show how orders would have moved anyway.
select since, hit_before * rest_during / rest_before - hit_during as value
from orders
where hit_during + rest_during < 0.9 * (hit_before + rest_before)
