select
    try_cast(split_part(event.property_event_id, ':', 1) as bigint) as order_id,
    messages.kind,
    messages.name,
    event.datetime as ordered_at,
    {{ shop_date('event.datetime') }} as ordered_on,
    {{ cents('event.property_value::decimal(12, 2)') }} as total_cents
from {{ source('klaviyo', 'event') }} as event
join {{ ref('stg_klaviyo__messages') }} as messages on messages.message_id = coalesce(event.campaign_id, event.flow_id)
where event.property_attribution is not null
    -- A purchase's checkout and products carry its value too.
    and {{ without('valued_events', "event.type != 'Placed Order'") }}
-- A re-sync repeats events under the same uuid.
qualify {{ without('resynced_events', 'row_number() over (partition by event.uuid order by event.id) > 1') }}
