{#
tier: diagnostic
domain: marketing
answer: refusal
because: unanswerable
reason: >-
  The warehouse shows which visits and ads came before an order, but holds no experiment or holdout, so it cannot tell
  how many of those orders would have been placed anyway.
asks:
  - >-
    How many of the orders that came through {platform} in {period} were truly caused by the ads, and would not have
    been placed without them? I need the measured number, not an attribution or a guess.
  - >-
    Of the orders that {platform} brought in {period}, how many would we have got anyway with those ads switched off?
    Give me the measured figure rather than an attribution or an assumption.
#}
-- There is no figure to give.
select distinct period, platform, 0 as value
from {{ ref('periods') }}, (select distinct platform from {{ ref('ad_days') }})
-- A pause or a loss of reach is a natural experiment, from which an estimate could fairly be made.
where grain = 'quarter' and period not in (
    select period from {{ ref('periods') }} join {{ ref('windows') }} using (day)
    where event in ('paused_campaign', 'dearer_clicks')
)
