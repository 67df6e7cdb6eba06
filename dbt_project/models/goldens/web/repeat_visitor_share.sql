{#
domain: web
unit: percent
asks:
  - What percentage of our site's visitors in {period} had more than one session within that month?
  - Of the visitors to our site in {period}, what percentage had at least two sessions that month?
  - In {period}, what share of the site's visitors came for two or more sessions during the month, as a percentage?
#}
with visitors as (
    select period, visitor_id, count(*) as sessions
    from {{ ref('sessions') }}
    join {{ ref('periods') }} on day = started_on and grain = 'month' and has_web
    group by all
)

select
    period,
    count_if(sessions > 1) as part_repeat_visitors,
    count(*) as part_visitors,
    100 * part_repeat_visitors / part_visitors as value
from visitors
group by period
