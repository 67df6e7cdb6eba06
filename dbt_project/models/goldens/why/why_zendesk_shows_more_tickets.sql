{#
tier: diagnostic
domain: support
answer: cause
traps: [merged_tickets, deleted_tickets, notification_tickets]
size: the surplus tickets that it accounts for
asks:
  - >-
    Zendesk holds more tickets opened in {period} than customers made separate requests. What is the single biggest
    reason, and how many of the surplus tickets does it explain?
  - >-
    A plain count of the Zendesk tickets created in {period} is higher than the number of requests that the support team
    says customers made. What is the largest cause of the gap, and how many tickets is its part?
#}
select period, count(*) as value
from {{ ref('tickets') }}
join {{ ref('periods') }} on day = created_on and grain = 'quarter'
group by all
