select
    event_date,
    event_name,
    user_pseudo_id as visitor_id,
    list_filter(event_params, lambda param: param.key = 'ga_session_id')[1].value as ga_session_id,
    case when event_name = 'page_view'
        then list_filter(event_params, lambda param: param.key = 'page_location')[1].value.string_value
    end as page_viewed,
    device.category as device,
    device.operating_system_version as os_version,
    device.web_info.browser,
    device.web_info.hostname,
    geo.country,
    geo.city,
    traffic_source.source as first_source,
    traffic_source.medium as first_medium,
    traffic_source.name as first_campaign,
    session_traffic_source_last_click.cross_channel_campaign.source,
    session_traffic_source_last_click.cross_channel_campaign.medium,
    session_traffic_source_last_click.cross_channel_campaign.campaign_name as campaign,
    session_traffic_source_last_click.google_ads_campaign.campaign_name as google_ads_campaign,
    items[1].item_name as product,
    ecommerce.transaction_id
from {{ source('ga4', 'events') }}
