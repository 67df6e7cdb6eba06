-- Klaviyo as Fivetran lands it. Names as in fivetran/dbt_klaviyo 1.4.1.
create schema klaviyo;

create table klaviyo.campaign (
    _fivetran_deleted boolean, _fivetran_synced timestamp, campaign_type varchar, created timestamp,
    email_template_id varchar, from_email varchar, from_name varchar, id varchar, name varchar,
    send_time timestamp, sent_at timestamp, status varchar, status_id varchar, status_label varchar,
    subject varchar, updated timestamp, archived boolean, scheduled timestamp
);

create table klaviyo.flow (
    _fivetran_deleted boolean, _fivetran_synced timestamp, created timestamp, id varchar, name varchar,
    status varchar, updated timestamp, archived boolean, trigger_type varchar
);

create table klaviyo.metric (
    _fivetran_deleted boolean, _fivetran_synced timestamp, created timestamp, id varchar,
    integration_id varchar, integration_category varchar, integration_name varchar, name varchar,
    updated timestamp
);

create table klaviyo.person (
    _fivetran_deleted boolean, _fivetran_synced timestamp, address_1 varchar, address_2 varchar,
    city varchar, country varchar, created timestamp, email varchar, first_name varchar, id varchar,
    last_name varchar, latitude double, longitude double, organization varchar, phone_number varchar,
    region varchar, timezone varchar, title varchar, updated timestamp, zip varchar,
    last_event_date timestamp
);

-- Events' own ids seldom repeat, so looking for a dictionary of them would only cost time.
create table klaviyo.event (
    _fivetran_deleted boolean, _fivetran_synced timestamp, _variation varchar, campaign_id varchar,
    datetime timestamp, flow_id varchar, flow_message_id varchar, id varchar using compression uncompressed,
    metric_id varchar, person_id varchar, timestamp timestamp, type varchar,
    uuid varchar using compression uncompressed, property_attribution varchar, property_value varchar,
    property_event_id varchar, property_currency_code varchar,
    property_campaign_name varchar, property_subject varchar, property_sku varchar,
    property_client_name varchar, property_machine_open boolean
);
