-- Zendesk Support as Fivetran lands it. Names as in fivetran/dbt_zendesk 1.7.0.
create schema zendesk;

create table zendesk.ticket (
    _fivetran_synced timestamp, _fivetran_deleted boolean, allow_channelback boolean, assignee_id bigint,
    brand_id bigint, created_at timestamp, description varchar, due_at timestamp, external_id varchar,
    forum_topic_id bigint, group_id bigint, has_incidents boolean, id bigint, is_public boolean,
    merged_ticket_ids varchar, organization_id bigint, priority varchar, problem_id bigint,
    recipient varchar, requester_id bigint, status varchar, subject varchar, submitter_id bigint,
    system_ccs varchar, system_client varchar, system_ip_address varchar,
    system_json_email_identifier varchar, system_latitude double, system_location varchar,
    system_longitude double, system_machine_generated boolean, system_message_id varchar,
    system_raw_email_identifier varchar, ticket_form_id bigint, type varchar, updated_at timestamp,
    url varchar, via_channel varchar, via_source_from_address varchar, via_source_from_id bigint,
    via_source_from_title varchar, via_source_rel varchar, via_source_to_address varchar,
    via_source_to_name varchar, followup_ids varchar, via_followup_source_id bigint
);

create table zendesk.ticket_comment (
    _fivetran_synced timestamp, _fivetran_deleted boolean, body varchar, call_duration bigint,
    call_id bigint, created timestamp, facebook_comment boolean, id bigint, location varchar, public boolean,
    recording_url varchar, started_at timestamp, ticket_id bigint, transcription_status varchar,
    transcription_text varchar, trusted boolean, tweet boolean, user_id bigint, voice_comment boolean,
    voice_comment_transcription_visible boolean
);

create table zendesk.ticket_field_history (
    _fivetran_synced timestamp, field_name varchar, ticket_id bigint, updated timestamp, user_id bigint,
    value varchar
);

create table zendesk.ticket_tag (
    _fivetran_synced timestamp, ticket_id bigint, tag varchar
);

create table zendesk."user" (
    _fivetran_synced timestamp, _fivetran_deleted boolean, active boolean, alias varchar,
    authenticity_token varchar, chat_only boolean, created_at timestamp, details varchar, email varchar,
    external_id varchar, id bigint, last_login_at timestamp, locale varchar, locale_id bigint,
    moderator boolean, name varchar, notes varchar, only_private_comments boolean, organization_id bigint,
    phone varchar, remote_photo_url varchar, restricted_agent boolean, role varchar, shared boolean,
    shared_agent boolean, signature varchar, suspended boolean, ticket_restriction varchar,
    time_zone varchar, two_factor_auth_enabled boolean, updated_at timestamp, url varchar, verified boolean
);

create table zendesk."group" (
    _fivetran_deleted boolean, _fivetran_synced timestamp, created_at timestamp, id bigint, name varchar,
    updated_at timestamp, url varchar
);

create table zendesk.satisfaction_rating (
    id bigint, assignee_id bigint, group_id bigint, requester_id bigint, ticket_id bigint, url varchar,
    score varchar, comment varchar, reason varchar, created_at timestamp, updated_at timestamp,
    _fivetran_synced timestamp
);
