with events as (
    select unnest(from_json(
        {{ parameter('windows') }}, '[{"event": "varchar", "subject": "varchar", "starts_on": "date"}]'
    ), recursive := true)
)

select
    event,
    subject,
    strftime(starts_on, '%-d %B %Y') as since,
    starts_on,
    starts_on + step::int as day,
    case when step < 0 then 'before' when step < 14 then 'during' else 'after' end as phase
from events, range(-14, 28) as steps(step)
where day < {{ parameter('as_of') }}::date
