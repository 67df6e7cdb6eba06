{#
tier: diagnostic
domain: web
answer: cause
traps: [renamed_event]
size: the sessions of those two weeks that reached the step
reason: It is only a tracking fault. The {subject} event was sent under another name, and shoppers went on as usual.
decoys:
  - That part of the site was really broken, and shoppers could not get past it.
asks:
  - >-
    In our web funnel report, one of the steps before purchase drops to nothing in the two weeks from {since}. Which
    step is it, what was the cause, and roughly how many sessions did it take off that step in those weeks?
  - >-
    Why does a step of the site's funnel, ahead of the purchase itself, vanish in the fortnight starting {since}? Name
    the step, and estimate how many sessions the cause removed from it in that fortnight.
#}
with visits as (
    select since, step, list_position(['view_item', 'add_to_cart', 'begin_checkout'], subject) as renamed_step
    from {{ ref('sessions') }}
    join {{ ref('windows') }} on day = started_on and event = 'renamed_event' and phase = 'during'
)

-- Where the step's event is never seen, no session stops there, and a funnel report shows none reaching it.
select since, count_if(step >= renamed_step) * bool_or(step = renamed_step)::int as value
from visits
group by all
