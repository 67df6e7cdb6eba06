{#
tier: diagnostic
domain: products
answer: cause
incident: price_rise
effect: units
size: the units that went unsold because of it over the two weeks
decoys:
  - Products were out of stock.
  - Fewer people visited the site.
asks:
  - >-
    We sold fewer units in the two weeks from {since} than in the two before. What was the main cause, and roughly how
    many units did it cost us in those weeks?
  - >-
    Why did the number of items sold drop in the fortnight starting {since}, compared with the previous one? Estimate
    the units lost to the main cause in that fortnight.
#}
with counts as (
    select
        since,
        sum(quantity) filter (phase = 'before' and category = subject) as hit_before,
        coalesce(sum(quantity) filter (phase = 'during' and category = subject), 0) as hit_during,
        sum(quantity) filter (phase = 'before' and category <> subject) as rest_before,
        sum(quantity) filter (phase = 'during' and category <> subject) as rest_during
    from {{ ref('sold_lines') }}
    join {{ ref('windows') }} on day = ordered_on and event = 'price_rise'
    group by all
)

-- The other categories show how it would have sold anyway.
select since, hit_before * rest_during / rest_before - hit_during as value
from counts
where hit_during + rest_during < 0.95 * (hit_before + rest_before)
    and hit_before - hit_during > 1.5 * (rest_before - rest_during)
