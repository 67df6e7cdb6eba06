-- Google Ads as Fivetran lands it. Names as in fivetran/dbt_google_ads 1.2.0.
create schema google_ads;

create table google_ads.account_history (
    _fivetran_synced timestamp, auto_tagging_enabled boolean, currency_code varchar,
    descriptive_name varchar, id bigint, time_zone varchar, updated_at timestamp, _fivetran_active boolean
);

create table google_ads.campaign_history (
    advertising_channel_subtype varchar, advertising_channel_type varchar, customer_id bigint,
    end_date varchar, id bigint, name varchar, serving_status varchar, start_date varchar, status varchar,
    tracking_url_template varchar, updated_at timestamp, _fivetran_active boolean
);

create table google_ads.campaign_stats (
    _fivetran_id varchar, _fivetran_synced timestamp, ad_network_type varchar, clicks bigint,
    cost_micros bigint, customer_id bigint, date date, device varchar, id bigint, impressions bigint,
    conversions double, conversions_value double, view_through_conversions bigint
);

create table google_ads.ad_stats (
    ad_group varchar, ad_group_id varchar, ad_id bigint, ad_network_type varchar, campaign_id bigint,
    clicks bigint, cost_micros bigint, customer_id bigint, date date, device varchar, impressions bigint,
    keyword_ad_group_criterion varchar, conversions double, conversions_value double,
    view_through_conversions bigint
);
