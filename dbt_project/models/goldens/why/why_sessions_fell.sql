{#
tier: diagnostic
domain: web
answer: cause
incident: search_ranking_loss
effect: prospect_visits
size: the sessions lost to it over the two weeks
decoys:
  - Ad spend was cut.
  - Web analytics failed to record visits.
asks:
  - >-
    The site had fewer sessions in the two weeks from {since} than in the two before. What was the main cause, and
    roughly how many sessions did it cost us in those weeks?
  - >-
    Why did web traffic drop in the fortnight starting {since}, compared with the previous one? Estimate the sessions
    lost to the main cause in that fortnight.
#}
with counts as (
    select
        since,
        count_if(phase = 'before' and channel = subject) as hit_before,
        count_if(phase = 'during' and channel = subject) as hit_during,
        count_if(phase = 'before' and channel <> subject) as rest_before,
        count_if(phase = 'during' and channel <> subject) as rest_during
    from {{ ref('sessions') }}
    join {{ ref('windows') }} on day = started_on and event = 'search_ranking_loss'
    group by all
)

-- The other channels show how it would have moved anyway.
select since, hit_before * rest_during / rest_before - hit_during as value
from counts
where hit_during + rest_during < 0.95 * (hit_before + rest_before)
    and hit_before - hit_during > 1.5 * (rest_before - rest_during)
