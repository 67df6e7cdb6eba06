with events as (
    select
        * exclude (ga_session_id),
        -- A tag change can move the id from the number slot to the text slot.
        {{ rule(
            'session_id_as_text',
            'coalesce(ga_session_id.int_value, ga_session_id.string_value::bigint)',
            'ga_session_id.int_value'
        ) }} as started,
        -- A funnel event that went by another name for a while is still the same step.
        case when {{ applies('renamed_event') }} and event_name = {{ parameter('event_new_name') }}
            then {{ parameter('event_usual_name') }} else event_name
        end as action,
        -- Only an order leads to the thank-you page, whether or not the purchase tag fires there.
        {{ rule('purchase_tag_missing', "page_viewed like '%/thank_you'", 'false') }} as is_thanked,
        -- A Google Ads campaign on the session means a paid click, whatever the medium says.
        {{ applies('paid_clicks_as_organic') }} and google_ads_campaign is not null as is_google_ad
    from {{ ref('stg_ga4__events') }}
    -- Real visitors share the bots' city and their system, but never both.
    where {{ without('bot_traffic', 'city = ' ~ parameter('bot_city') ~ ' and os_version = ' ~ parameter('bot_os_version')) }}
        -- The shop's test copy reports to the same property.
        and {{ without('staging_host', 'hostname = ' ~ parameter('staging_hostname')) }}
),

visits as (
    select
        started,
        min(visitor_id) as visitor_id,
        min(event_date) as event_date,
        -- traffic_source tells how the visitor first came, not how this session did.
        min({{ rule('first_touch_source', "if(is_google_ad, 'cpc', medium)", 'first_medium') }}) as medium,
        min({{ rule('first_touch_source', 'source', 'first_source') }}) as source,
        min({{ rule('first_touch_source', 'if(is_google_ad, google_ads_campaign, campaign)', 'first_campaign') }}) as name,
        min(device) as device,
        min(browser) as browser,
        min(country) as country,
        max(case
            when action = 'purchase' or is_thanked then 4
            when action = 'begin_checkout' then 3
            when action = 'add_to_cart' then 2
            when action = 'view_item' then 1
            else 0
        end) as step,
        min(product) filter (action = 'view_item') as product,
        bool_or(action = 'first_visit') as is_first_visit,
        -- Reloading the thank-you page sends the same transaction again.
        {{ rule(
            'repeated_purchase_events',
            "count(distinct transaction_id) filter (action = 'purchase')",
            'count(transaction_id)'
        ) }} as purchases
    from events
    -- Visitors who refuse cookies have no session.
    where started is not null
    -- The id is only the second of the start, which two visitors can share.
    group by started, {{ rule('shared_session_ids', 'events.visitor_id', 'null') }}
)

select
    visitor_id || '.' || started as session_id,
    visitor_id,
    strptime(event_date, '%Y%m%d')::date as started_on,
    case medium
        when '(none)' then 'Direct'
        when 'email' then 'Email'
        when 'organic' then 'Organic Search'
        when 'cpc' then 'Paid Search'
        when 'paid_social' then 'Paid Social'
        when 'referral' then if(source like 'instagram.%', 'Organic Social', 'Referral')
    end as channel,
    case when medium in ('cpc', 'paid_social') then coalesce(names.campaign, visits.name) end as campaign,
    device,
    browser,
    country,
    step,
    product,
    is_first_visit,
    greatest(purchases, (step = 4)::int) as purchases
from visits
left join {{ ref('campaign_names') }} as names
    on names.name = visits.name and names.platform = if(medium = 'cpc', 'Google Ads', 'Meta')
