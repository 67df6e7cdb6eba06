{#
tier: diagnostic
domain: sales
answer: cause
incident: pull_forward
effect: orders
effect_phase: after
reason: The {subject} promotion in the fortnight before pulled orders forward, so these two weeks fell below normal.
size: the orders that moved out of those two weeks into the promotion
decoys:
  - Checkout or card payments were failing.
  - Ad spend was cut.
asks:
  - >-
    Orders were well below their normal level in the two weeks from {since}. What was the main cause, and roughly how
    many orders short of a normal fortnight did it leave us?
  - >-
    Why did we take so few orders in the fortnight starting {since}? Estimate how many the main cause took out of it,
    against what we would normally have had.
#}
with counts as (
    select
        strftime(starts_on + 14, '%-d %B %Y') as since,
        count_if(phase = 'before') as usual,
        count_if(phase = 'during') as rush,
        count_if(phase = 'after') as lull
    from {{ ref('sales') }}
    join {{ ref('windows') }} on day = ordered_on and event = 'pull_forward'
    group by all
)

-- Each order that moved is in the gap between the two fortnights twice.
select since, (rush - lull) / 2 as value
from counts
where lull < 0.85 * usual and rush > 1.15 * usual
