{#
tier: diagnostic
domain: web
answer: cause
traps: [repeated_purchase_events, staging_host]
size: the surplus purchase events that it accounts for
asks:
  - >-
    Web analytics recorded more purchase events in {period} than customers really placed orders, cancelled ones
    included. What is the single biggest reason, and how many of the surplus events does it explain?
  - >-
    For {period}, purchase events in web analytics outnumber the real orders in the shop, even counting those later
    cancelled. What is the largest cause of the gap, and how many events is its part?
#}
select period, sum(purchases) as value
from {{ ref('sessions') }}
join {{ ref('periods') }} on day = started_on and grain = 'month' and has_web
-- Purchases that the tag missed would offset the surplus.
where period not in (
    select period from {{ ref('periods') }} join {{ ref('windows') }} using (day)
    where event = 'purchase_tag_missing' and phase = 'during'
)
group by all
