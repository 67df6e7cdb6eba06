{#
tier: diagnostic
domain: support
answer: cause
unit: hours
incident: support_backlog
size: the hours that it added to the mean ticket
decoys:
  - Many more tickets came in.
  - Tickets took longer to settle once they had been answered.
asks:
  - >-
    Tickets opened in the two weeks from {since} took much longer to get solved than those of the two weeks before. What
    was the main cause, and roughly how many hours did it add to the mean time to solve?
  - >-
    Why did the mean time from opening a ticket to solving it jump for tickets of the fortnight starting {since},
    compared with the previous one? Estimate the hours per ticket that the main cause added.
#}
with waits as (
    select
        since,
        avg(epoch(first_reply_at - created_at)::bigint) filter (phase = 'before') as reply_before,
        avg(epoch(first_reply_at - created_at)::bigint) filter (phase = 'during') as reply_during,
        avg(epoch(solved_at - created_at)::bigint) filter (phase = 'before') as solve_before,
        avg(epoch(solved_at - created_at)::bigint) filter (phase = 'during') as solve_during
    from {{ ref('tickets') }}
    join {{ ref('windows') }} on day = created_on and event = 'support_backlog'
    group by all
)

select since, (reply_during - reply_before) / 3600 as value
from waits
where solve_during > 1.2 * solve_before and reply_during - reply_before > 0.6 * (solve_during - solve_before)
