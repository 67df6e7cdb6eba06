-- Meta ads as Fivetran lands them. Names as in fivetran/dbt_facebook_ads 1.4.2.
create schema facebook_ads;

create table facebook_ads.account_history (
    id bigint, _fivetran_synced timestamp, name varchar, account_status varchar,
    business_country_code varchar, created_time timestamp, currency varchar, timezone_name varchar,
    timezone_offset_hours_utc double, business_state varchar, min_daily_budget bigint
);

create table facebook_ads.campaign_history (
    updated_time timestamp, created_time timestamp, account_id bigint, id bigint, name varchar,
    start_time timestamp, stop_time timestamp, status varchar, daily_budget bigint, lifetime_budget bigint,
    budget_remaining double, _fivetran_synced timestamp
);

create table facebook_ads.ad_set_history (
    updated_time timestamp, id bigint, name varchar, account_id bigint, campaign_id bigint,
    start_time timestamp, end_time timestamp, bid_strategy varchar, daily_budget bigint,
    budget_remaining bigint, status varchar, optimization_goal varchar, _fivetran_synced timestamp
);

create table facebook_ads.ad_history (
    updated_time timestamp, id bigint, name varchar, account_id bigint, ad_set_id bigint, campaign_id bigint,
    creative_id bigint, conversion_domain varchar, _fivetran_synced timestamp
);

create table facebook_ads.basic_ad (
    ad_id varchar, ad_name varchar, adset_name varchar, date date, account_id bigint, impressions bigint,
    inline_link_clicks bigint, spend double, reach bigint, frequency double, _fivetran_synced timestamp
);

create table facebook_ads.basic_ad_actions (
    _fivetran_id varchar, _fivetran_synced timestamp, action_type varchar, ad_id varchar, date date,
    index bigint, value double, _1_d_view double, _7_d_click double, inline double
);

create table facebook_ads.basic_ad_action_values (
    _fivetran_id varchar, _fivetran_synced timestamp, action_type varchar, ad_id varchar, date date,
    index bigint, value double, _7_d_click double
);
