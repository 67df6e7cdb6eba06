with stats as (
    -- Performance Max has no ads, so only the report by campaign is complete.
    select
        date, customer_id, id as campaign_id, cost_micros, clicks, impressions,
        conversions, conversions_value, view_through_conversions
    from {{ source('google_ads', 'campaign_stats') }}
    where {{ applies('campaign_without_ads') }}
    union all
    select
        date, customer_id, campaign_id, cost_micros, clicks, impressions,
        conversions, conversions_value, view_through_conversions
    from {{ source('google_ads', 'ad_stats') }}
    where not {{ applies('campaign_without_ads') }}
),

campaigns as (
    select id as campaign_id, name from {{ source('google_ads', 'campaign_history') }}
    -- Each edit adds a version, and each version would repeat the spend.
    where {{ without('ad_history_versions', 'not _fivetran_active') }}
)

select
    stats.date as day,
    'Google Ads' as platform,
    campaigns.name as campaign,
    stats.customer_id as account_id,
    accounts.currency_code as currency,
    -- Cost is in millionths, though conversion value is in whole units.
    {{ rule('cost_in_micros', 'cost_micros // 10000', 'cost_micros * 100') }} as spend_cents,
    clicks,
    impressions,
    conversions::bigint as claimed_orders,
    {{ cents('conversions_value') }} as claimed_cents,
    view_through_conversions as view_through_orders
from stats
join campaigns using (campaign_id)
join {{ source('google_ads', 'account_history') }} as accounts on accounts.id = stats.customer_id
