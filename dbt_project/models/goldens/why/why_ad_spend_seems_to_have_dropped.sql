{#
tier: diagnostic
domain: marketing
answer: cause
unit: usd
traps: [stalled_ad_connector]
reason: >-
  The {subject} connector stopped syncing, so its days from {since} are missing. Nothing shows that its ads stopped.
size: the spend on {subject} that is missing from {since} to the end of yesterday
decoys:
  - The ad budget was really cut, or campaigns were paused.
asks:
  - >-
    Our reports show daily ad spend well down since {since}. What is behind that, and roughly how many dollars does it
    account for up to the end of yesterday?
  - >-
    Why has reported ad spend been so much lower from {since} onwards? Estimate the total shortfall in dollars, from
    that day through yesterday.
  - >-
    Ad spend looks to have dropped sharply on {since} and stayed down. Explain it, and say about how many dollars the
    drop adds up to by the end of yesterday.
#}
-- The days that are missing, at the pace of the week before them.
select since, sum(spend_cents) filter (phase = 'before') / 700 * count(distinct day) filter (phase = 'during') as value
from {{ ref('windows') }}
left join (select day, platform as subject, spend_cents from {{ ref('ad_days') }}) using (day, subject)
where event = 'stalled_ad_connector' and day >= starts_on - 7
group by all
