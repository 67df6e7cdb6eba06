{#
tier: diagnostic
domain: marketing
answer: cause
incident: dearer_clicks
effect: prospect_visits
size: the ad clicks lost to it over the two weeks
decoys:
  - The ad budget was cut, or a campaign was paused.
asks:
  - >-
    Our ads brought fewer clicks in the two weeks from {since} than in the two before. What was the main cause, and
    roughly how many clicks did it cost us in those weeks?
  - >-
    Why did paid traffic, measured in ad clicks, drop in the fortnight starting {since} compared with the previous one?
    Estimate the clicks lost to the main cause in that fortnight.
#}
with counts as (
    select
        since,
        sum(clicks) filter (phase = 'before' and platform = subject) as hit_before,
        coalesce(sum(clicks) filter (phase = 'during' and platform = subject), 0) as hit_during,
        sum(clicks) filter (phase = 'before' and platform <> subject) as rest_before,
        sum(clicks) filter (phase = 'during' and platform <> subject) as rest_during
    from {{ ref('ad_days') }} as ads
    join {{ ref('windows') }} as windows on windows.day = ads.day and event = 'dearer_clicks'
    group by all
)

-- The other platform shows how its clicks would have moved anyway.
select since, hit_before * rest_during / rest_before - hit_during as value
from counts
where hit_during + rest_during < 0.95 * (hit_before + rest_before)
    and hit_before - hit_during > 1.5 * (rest_before - rest_during)
