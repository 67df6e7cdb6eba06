{#
tier: diagnostic
domain: web
answer: cause
unit: percent
incident: traffic_mix_shift
size: the percentage points that the change of mix alone took off the conversion rate
decoys:
  - The site or its checkout got worse at converting visitors.
asks:
  - >-
    Our conversion rate fell in the two weeks from {since}, against the two before. What was the main cause, did the
    site get worse at selling, and roughly how many percentage points did that cause alone take off the rate?
  - >-
    Why was the site's conversion rate lower in the fortnight starting {since} than in the previous one? Say whether the
    site itself sold better or worse, and estimate the main cause's own effect in percentage points.
#}
with channels as (
    select
        since,
        count_if(phase = 'before') as sessions_before,
        count_if(phase = 'during') as sessions_during,
        count_if(phase = 'before' and step = 4) / sessions_before as rate_before,
        count_if(phase = 'during' and step = 4) / sessions_during as rate_during
    from {{ ref('sessions') }}
    join {{ ref('windows') }} on day = started_on and event = 'traffic_mix_shift'
    group by since, channel
),

averages as (
    select
        since,
        weighted_avg(rate_before, sessions_before) as earlier,
        weighted_avg(rate_during, sessions_during) as later,
        weighted_avg(rate_during, sessions_before) as later_at_old_mix,
        weighted_avg(rate_before, sessions_during) as earlier_at_new_mix
    from channels
    group by all
)

-- The mix can be valued at either fortnight's rates, so this is midway. The total must fall while its parts rise.
select since, 100 * (later_at_old_mix - later + earlier - earlier_at_new_mix) / 2 as value
from averages
where later < 0.95 * earlier and later_at_old_mix > 1.05 * earlier
