{#
domain: web
asks:
  - How many sessions did our site have in {period}?
  - What was our total number of website sessions in {period}?
  - How much traffic did the site get in {period}, counted in sessions?
#}
select period, count(*) as value
from {{ ref('sessions') }}
join {{ ref('periods') }} on day = started_on and grain in ('week', 'month') and has_web
group by all
