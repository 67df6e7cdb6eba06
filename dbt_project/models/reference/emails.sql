with sends as (
    select
        -- All of one email's events share this id, even where a flow writes to a person twice.
        property_event_id as email_id,
        person_id,
        coalesce(campaign_id, flow_id) as message_id,
        min(datetime) filter (type = 'Received Email') as sent_at,
        min(datetime) filter (type = 'Opened Email') as opened_at,
        min(datetime) filter (type = 'Clicked Email') as clicked_at,
        min(datetime) filter (type = 'Unsubscribed') as unsubscribed_at,
        count(*) filter (type = 'Received Email') as receipt_rows,
        count(*) filter (type = 'Opened Email') as open_rows,
        count(*) filter (type = 'Clicked Email') as click_rows,
        len(list_distinct(list(uuid) filter (type = 'Opened Email'))) as open_events,
        len(list_distinct(list(uuid) filter (type = 'Clicked Email'))) as click_events
    from {{ source('klaviyo', 'event') }}
    where type in ('Received Email', 'Opened Email', 'Clicked Email', 'Unsubscribed')
        -- No person is behind a machine's open or a security scanner's click.
        and {{ without('machine_opens', 'property_machine_open') }}
        and {{ without('scanner_clicks', "property_client_name = " ~ parameter('scanner_client')) }}
    group by 1, 2, 3
),

-- One row for each email. A rule that is switched off adds a row for each event that would be counted again.
counted as (
    select
        *,
        -- An email is sent once, however often its events were loaded.
        {{ rule('resynced_events', '1', 'receipt_rows') }} as receipts,
        -- It is opened or clicked once, however often the person came back to it.
        {{ rule('repeat_opens', '1', rule('resynced_events', 'open_events', 'open_rows')) }} as opens,
        {{ rule('repeat_opens', '1', rule('resynced_events', 'click_events', 'click_rows')) }} as clicks,
        unnest(range(greatest(receipts, opens, clicks))) as repeat
    from sends
),

recipients as (
    select person.id as person_id, people.customer_id
    from {{ source('klaviyo', 'person') }} as person
    left join {{ ref('stg_shopify__people') }} as people using (email)
    -- A monitoring service's addresses are not customers.
    where {{ without('seed_list', "split_part(email, '@', 2) = " ~ parameter('seed_list_domain')) }}
)

select
    counted.email_id,
    recipients.customer_id,
    messages.kind,
    messages.name,
    if(repeat < receipts, counted.sent_at, null) as sent_at,
    {{ shop_date('counted.sent_at') }} as sent_on,
    if(repeat < opens, opened_at, null) as opened_at,
    if(repeat < clicks, clicked_at, null) as clicked_at,
    if(repeat < receipts, unsubscribed_at, null) as unsubscribed_at
from counted
join recipients using (person_id)
join {{ ref('stg_klaviyo__messages') }} as messages using (message_id)
