{#
tier: diagnostic
domain: web
answer: cause
traps: [paid_clicks_as_organic]
size: the sessions that it accounts for
decoys:
  - People clicked an ad and left before the site loaded, or the clicks were invalid.
asks:
  - >-
    Our own Google Ads campaigns drew more clicks in {period} than web analytics has sessions whose own source and
    medium are google / cpc. What is the main reason, and how many sessions does it explain?
  - >-
    Going by each session's own source and medium, web analytics credits paid search with fewer sessions in {period}
    than our own Google Ads campaigns had clicks. What is the biggest cause of the gap, and how many sessions is its
    part?
#}
select period, count(*) as value
from {{ ref('sessions') }}
join {{ ref('periods') }} on day = started_on and grain = 'month' and has_web
where channel = 'Paid Search'
group by all
