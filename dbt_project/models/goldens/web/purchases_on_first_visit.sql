{#
domain: web
asks:
  - How many purchases in {period} were made during the visitor's very first session on our site? Visits from before analytics began count as earlier sessions.
  - In {period}, how many of the site's purchases happened in a visitor's first ever session, counting visits from before analytics began as earlier ones?
  - Count the site's purchases in {period} that came in the first session that visitor ever had with us, before or since analytics began.
#}
select period, sum(purchases) as value
from {{ ref('sessions') }}
join {{ ref('periods') }} on day = started_on and grain in ('week', 'month') and has_web
where is_first_visit
group by all
