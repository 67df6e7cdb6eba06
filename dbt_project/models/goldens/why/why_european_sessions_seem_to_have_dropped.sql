{#
tier: diagnostic
domain: web
answer: cause
traps: [consent_loss]
reason: >-
  Visitors in {subject} who refuse cookies have lately been sending events with no visitor or session id, so their
  visits are no longer counted as sessions. They are still coming.
size: the visits of the last seven days that were not counted as sessions
decoys:
  - Demand in Europe really fell, or the ads aimed there were cut.
asks:
  - >-
    Europe, the UK included, has a much smaller share of the sessions in web analytics lately than it had a few weeks
    ago. Why, and roughly how many sessions did that take off the count for the seven days ending yesterday?
  - >-
    Web analytics shows Europe's share of our sessions, counting the UK, well down on a few weeks ago. What is the
    cause, and about how many sessions does it account for in the seven days up to and including yesterday?
#}
with countries as (
    select
        country,
        country in ('United Kingdom', 'Germany', 'France') as is_european,
        count_if(started_on between today - 42 and today - 15) as earlier,
        count_if(started_on >= today - 7) as lately
    from {{ ref('sessions') }}, (select max(started_on) + 1 as today from {{ ref('sessions') }})
    where country <> 'United States'
    group by all
),

-- The other foreign markets show how Europe would have moved anyway.
expected as (
    select
        *,
        earlier * sum(lately) filter (not is_european) over () / sum(earlier) filter (not is_european) over () as usual
    from countries
)

select
    regexp_replace(string_agg(country, ', ' order by country), '(.*), ', '\1 and ') as subject,
    sum(usual - lately) as value
from expected
where is_european and lately < 0.75 * usual
having sum(usual) >= 400
