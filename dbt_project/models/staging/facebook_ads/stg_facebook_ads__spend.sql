{#- One purchase is listed under several action types. -#}
{%- set is_purchase = rule('repeated_purchase_actions', "action_type = 'purchase'", "action_type like '%purchase%'") -%}

with ads as (
    select id::varchar as ad_id, campaign_id from {{ source('facebook_ads', 'ad_history') }}
    -- Each edit adds a version, and each version would repeat the spend.
    qualify {{ without('ad_history_versions', 'updated_time < max(updated_time) over (partition by id)') }}
),

campaigns as (
    select id as campaign_id, name from {{ source('facebook_ads', 'campaign_history') }}
    qualify {{ without('ad_history_versions', 'updated_time < max(updated_time) over (partition by id)') }}
),

-- Actions name no account, so each is taken once here and then counts for every report row that is kept.
actions as (
    select ad_id, date, action_type, value::bigint as orders, _1_d_view::bigint as viewed, 0 as cents
    from {{ source('facebook_ads', 'basic_ad_actions') }}
    where {{ is_purchase }}
    union
    select ad_id, date, action_type, 0, 0, {{ cents('value') }}
    from {{ source('facebook_ads', 'basic_ad_action_values') }}
    where {{ is_purchase }}
),

purchases as (
    select ad_id, date, sum(orders) as orders, sum(viewed) as viewed, sum(cents) as cents from actions group by all
)

select
    date as day,
    'Meta' as platform,
    campaigns.name as campaign,
    report.account_id,
    accounts.currency,
    {{ cents('spend') }} as spend_cents,
    inline_link_clicks as clicks,
    impressions,
    coalesce(purchases.orders, 0)::bigint as claimed_orders,
    coalesce(purchases.cents, 0)::bigint as claimed_cents,
    coalesce(purchases.viewed, 0)::bigint as view_through_orders
from {{ source('facebook_ads', 'basic_ad') }} as report
left join purchases using (ad_id, date)
join ads using (ad_id)
join campaigns using (campaign_id)
join {{ source('facebook_ads', 'account_history') }} as accounts on accounts.id = report.account_id
