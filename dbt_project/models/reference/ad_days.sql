with reported as (
    select * from {{ ref('stg_google_ads__spend') }}
    union all
    select * from {{ ref('stg_facebook_ads__spend') }}
),

own as (
    select
        reported.*,
        -- An account reports in its own currency, which only the account's row names.
        {{ rule('foreign_ad_currency', 'coalesce(rates.usd_per_unit, 1)', '1') }} as usd_rate
    from reported
    left join {{ source('finance', 'exchange_rates') }} as rates
        on rates.currency = reported.currency and rates.month = date_trunc('month', reported.day)
    -- Its ads lead to another business's shop.
    where {{ without('sister_brand_ads', 'account_id::varchar = ' ~ parameter('sister_ad_account_id')) }}
        -- It repeats the main account's rows, and has no campaigns of its own.
        and {{ without('duplicate_ad_connection', 'account_id::varchar = ' ~ parameter('duplicate_ad_account_id')) }}
)

select
    day,
    platform,
    campaign,
    round(sum(spend_cents) * usd_rate)::bigint as spend_cents,
    sum(clicks)::bigint as clicks,
    sum(impressions)::bigint as impressions,
    sum(claimed_orders)::bigint as claimed_orders,
    round(sum(claimed_cents) * usd_rate)::bigint as claimed_cents,
    sum(view_through_orders)::bigint as view_through_orders
from own
group by day, platform, campaign, usd_rate
