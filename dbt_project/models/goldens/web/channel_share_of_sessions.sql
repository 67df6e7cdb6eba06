{#
domain: web
unit: percent
asks:
  - What percentage of our site's sessions in {period} came through the {channel} channel?
  - In {period}, what was the {channel} channel's share of all sessions, as a percentage?
  - Of all the sessions on our site in {period}, what percentage belonged to the {channel} channel?
#}
select
    period,
    channel,
    count(*) as part_channel_sessions,
    sum(count(*)) over (partition by period) as part_sessions,
    100 * part_channel_sessions / part_sessions as value
from {{ ref('sessions') }}
join {{ ref('periods') }} on day = started_on and grain in ('week', 'month') and has_web
group by period, channel
-- Organic Social and Referral share one medium, so the line between them is a matter of opinion.
qualify part_channel_sessions >= 50 and channel in ('Paid Search', 'Organic Search', 'Paid Social', 'Direct', 'Email')
