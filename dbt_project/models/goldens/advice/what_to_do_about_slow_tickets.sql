{#
tier: prescriptive
domain: support
answer: rubric
unit: hours
incident: support_backlog
size: the hours that it added to the mean ticket
asks:
  - >-
    Tickets opened in the two weeks from {since} took much longer to get solved than usual. What should we do about it?
    Back your advice with an estimate of the hours that the main problem added to the mean ticket.
  - >-
    The time to solve a ticket jumped for those opened in the fortnight starting {since}, and I don't want a repeat.
    What do you recommend, and why? Include a figure for the hours that the main problem added to the mean ticket.
criteria:
  - It identifies the wait for a first reply from a person as the problem.
  - >-
    It recommends shortening that wait across the team, such as with cover for the queue or a target and alert for first
    replies.
decoys:
  - Many more tickets came in.
  - Tickets took longer to settle once they had been answered.
example: >-
  Set a target for first replies, alert on unanswered tickets, and arrange cover for the queue. The wait for a first
  reply from a person grew by about {value} on average, while the work after it took as long as ever.
#}
select since, value from {{ ref('why_tickets_took_longer') }}
