{#
domain: web
unit: usd
asks:
  - How many dollars of net sales did we make per website session in {period}?
  - Divide the shop's net sales for {period} by the site's sessions. What was a session worth, in dollars?
  - What were our net sales per session in {period}, in dollars?
#}
with visits as (
    select period, count(*) as part_sessions
    from {{ ref('sessions') }}
    join {{ ref('periods') }} on day = started_on and grain in ('week', 'month') and has_web
    group by all
),

sold as (
    select period, sum(net_cents) / 100 as part_net_sales
    from {{ ref('sales') }}
    join {{ ref('periods') }} on day = ordered_on and grain in ('week', 'month')
    group by all
)

select *, part_net_sales / part_sessions as value
from visits
join sold using (period)
