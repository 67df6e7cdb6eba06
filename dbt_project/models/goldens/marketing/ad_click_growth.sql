{#
domain: marketing
unit: percent
asks:
  - By what percentage did clicks on our {platform} campaigns grow in {period}, compared with the same period a year
    earlier?
  - What was the year-on-year growth in clicks on our {platform} campaigns for {period}, as a percentage?
  - In percentage terms, how many more clicks did our campaigns on {platform} get in {period} than in the same period of
    the year before?
#}
with clicked as (
    select period, grain, starts_on, platform, sum(clicks) as clicks
    from {{ ref('ad_days') }}
    join {{ ref('periods') }} using (day)
    where grain in ('month', 'quarter')
    group by all
)

select
    later.period,
    platform,
    later.clicks as part_clicks,
    earlier.clicks as part_clicks_a_year_before,
    100 * (later.clicks / earlier.clicks - 1) as value
from clicked as later
join clicked as earlier using (grain, platform)
where earlier.starts_on = later.starts_on - interval 1 year and 100 * later.clicks > 105 * earlier.clicks
