select
    concat_ws(', ', day, platform, campaign) as ad_day_id,
    day as spent_on,
    platform,
    campaign,
    spend_cents,
    clicks,
    impressions,
    claimed_orders,
    claimed_cents,
    view_through_orders
from {{ ref('ad_days') }}
