select date, device, clicks, cost_micros / {{ var('micros') }} as cost
from {{ source('google_ads', 'campaign_stats') }}
