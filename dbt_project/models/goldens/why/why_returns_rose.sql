{#
tier: diagnostic
domain: products
answer: cause
incident: faulty_batch
effect: returned_units
size: the extra units returned because of it from the orders of those two weeks
decoys:
  - Parcels arrived late.
  - Returns rose across the whole range.
asks:
  - >-
    More units came back from orders placed in the two weeks from {since} than from those of the two weeks before. What
    was the main cause, and roughly how many extra returned units does it explain?
  - >-
    Why did customers return more items from their orders of the fortnight starting {since} than from those of the
    previous one? Estimate the extra units returned because of the main cause.
#}
with totals as (
    select
        since,
        sum(refunded_units) filter (phase = 'before') as all_before,
        sum(refunded_units) filter (phase = 'during') as all_during,
        sum(refunded_units) filter (phase = 'before' and product = subject) as hit_before,
        sum(refunded_units) filter (phase = 'during' and product = subject) as hit_during
    from {{ ref('sold_lines') }}
    join {{ ref('windows') }} on day = ordered_on and event = 'faulty_batch'
    group by all
)

select since, hit_during - hit_before as value
from totals
where all_during > 1.15 * all_before and hit_during - hit_before > 0.6 * (all_during - all_before)
