{#
domain: web
answer: table
unit: percent
asks:
  - What was our site's conversion rate on each of desktop, mobile and tablet in {period}, as percentages?
  - For {period}, give me the percentage of sessions with a purchase on desktop, on mobile and on tablet.
  - Break down the site's conversion rate for {period} by type of device (desktop, mobile, tablet), in percent.
#}
select period, device as label, 100 * count_if(step = 4) / count(*) as value
from {{ ref('sessions') }}
join {{ ref('periods') }} on day = started_on and grain in ('week', 'month') and has_web
group by period, device
qualify min(count_if(step = 4)) over (partition by period) >= 5
