select id as message_id, 'newsletter' as kind, name from {{ source('klaviyo', 'campaign') }}
union all
-- Each flow has one email, so its id names the message.
select id, 'flow', name from {{ source('klaviyo', 'flow') }}
