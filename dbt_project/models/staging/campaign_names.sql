with versions as (
    select 'Google Ads' as platform, customer_id as account_id, id, name, updated_at
    from {{ source('google_ads', 'campaign_history') }}
    union all
    select 'Meta', account_id, id, name, updated_time from {{ source('facebook_ads', 'campaign_history') }}
),

named as (
    select name, arg_max(name, updated_at) over (partition by platform, id) as campaign, platform
    from versions
    -- No switch is needed, since no order or session carries the name of another business's campaign.
    where account_id::varchar is distinct from {{ parameter('sister_ad_account_id') }}
)

select distinct name, campaign, platform
from named
-- Links and tags keep the name that a campaign had at the time, and only its history ties that to today's.
where {{ applies('renamed_campaigns') }} or name = campaign
