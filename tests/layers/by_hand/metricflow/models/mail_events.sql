with events as (
    select * from {{ source('klaviyo', 'event') }}
)

select
    id,
    property_event_id as mail_id,
    type as what,
    datetime as happened_at,
    {{ is_true('property_machine_open') }} as by_machine
from events
