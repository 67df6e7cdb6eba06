with days as (
    select unnest(generate_series(
        {{ parameter('first_day') }}::date, {{ parameter('last_settled_day') }}::date, interval 1 day
    ))::date as day
),

grains as (
    select
        day,
        grain,
        date_trunc(grain, day)::date as starts_on,
        (date_trunc(grain, day) + ('1 ' || grain)::interval)::date - 1 as ends_on
    from days, (values ('day'), ('week'), ('month'), ('quarter'), ('year')) as sizes(grain)
)

select
    day,
    grain,
    case grain
        when 'day' then strftime(day, '%-d %B %Y')
        when 'week' then strftime(starts_on, 'the week starting Monday %-d %B %Y')
        when 'month' then strftime(day, '%B %Y')
        when 'quarter' then 'Q' || quarter(day) || ' ' || year(day)
        else year(day)::varchar
    end as period,
    starts_on,
    ends_on,
    starts_on >= {{ parameter('first_web_day') }}::date as has_web,
    {{ parameter('as_of') }}::date - ends_on as days_since
from grains
where starts_on >= {{ parameter('first_day') }}::date and ends_on <= {{ parameter('last_settled_day') }}::date
