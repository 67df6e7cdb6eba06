{#
tier: diagnostic
domain: sales
answer: cause
unit: usd
incident: leaked_code
effect: discount_cents
size: the extra discounts given because of it over the two weeks
reason: Use of the discount code {subject}, until then rare, suddenly spread, as when a private code leaks.
decoys:
  - The usual welcome and loyalty codes were too generous.
asks:
  - >-
    We gave away much more in discounts in the two weeks from {since} than in the two before. What was the main cause,
    and roughly how many extra dollars of discounts did it add in those weeks?
  - >-
    Why did discounts jump in the fortnight starting {since}, compared with the previous one? Estimate how many dollars
    the main cause added to them in that fortnight.
#}
with totals as (
    select
        since,
        coalesce(sum(discount_cents) filter (phase = 'before'), 0) as all_before,
        coalesce(sum(discount_cents) filter (phase = 'during'), 0) as all_during,
        coalesce(sum(discount_cents) filter (phase = 'before' and discount_code = subject), 0) as hit_before,
        coalesce(sum(discount_cents) filter (phase = 'during' and discount_code = subject), 0) as hit_during
    from {{ ref('sales') }}
    join {{ ref('windows') }} on day = ordered_on and event = 'leaked_code'
    group by all
)

select since, (hit_during - hit_before) / 100 as value
from totals
where all_during > 1.15 * all_before and hit_during - hit_before > 0.6 * (all_during - all_before)
