{#
tier: diagnostic
domain: products
answer: cause
incident: stock_out
effect: units
size: the units of {subject} that went unsold over the two weeks
decoys:
  - Prices were raised.
  - Demand fell across the whole category.
asks:
  - >-
    We sold fewer units in the {category} category in the two weeks from {since} than in the two before. What was the
    main cause, and roughly how many units did it cost us in those weeks?
  - >-
    Why did unit sales in our {category} category drop in the fortnight starting {since}, compared with the previous
    one? Estimate the units lost to the main cause in that fortnight.
#}
with counts as (
    select
        since,
        category,
        sum(quantity) filter (phase = 'before' and product = subject) as hit_before,
        coalesce(sum(quantity) filter (phase = 'during' and product = subject), 0) as hit_during,
        sum(quantity) filter (phase = 'before' and product <> subject) as rest_before,
        sum(quantity) filter (phase = 'during' and product <> subject) as rest_during
    from {{ ref('sold_lines') }}
    join {{ ref('windows') }} on day = ordered_on and event = 'stock_out'
    group by all
)

-- The rest of its category shows how the product would have sold anyway.
select since, category, hit_before * rest_during / rest_before - hit_during as value
from counts
where hit_during + rest_during < 0.95 * (hit_before + rest_before)
    and hit_before - hit_during > 1.5 * (rest_before - rest_during)
