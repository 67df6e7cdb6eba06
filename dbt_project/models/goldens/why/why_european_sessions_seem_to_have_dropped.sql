{#
tier: diagnostic
domain: web
answer: cause
traps: [consent_loss]
reason: >
  Visitors in {subject} who refuse cookies have lately been sending events with no visitor or session id, so their
  visits are no longer counted as sessions. They are still coming.
size: the visits of the last seven days that were not counted as sessions
decoys:
  - Demand in Europe really fell, or the ads aimed there were cut.
asks:
  - Web analytics shows far fewer sessions from Europe, the UK included, in the seven days up to yesterday than it did in a week a month ago. Why, and roughly how many sessions does that explain in those seven days?
  - Our weekly sessions from Europe, counting the UK, look well down on a month ago. What is the cause, and about how many sessions did it take off the count for the seven days ending yesterday?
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
    select *, earlier * sum(lately) filter (not is_european) over () / sum(earlier) filter (not is_european) over () as usual
    from countries
)

select string_agg(country, ' and ' order by country) as subject, sum(usual - lately) as value
from expected
where is_european and lately < 0.75 * usual
having sum(usual) >= 400
