{#
tier: diagnostic
domain: email
answer: cause
traps: [scanner_clicks]
size: the clicked emails that it accounts for
decoys:
  - Web analytics fails to track visits from email.
asks:
  - >-
    Counting each email once, Klaviyo shows more of the emails sent in {period} as clicked than web analytics has
    sessions from email. What is the main reason, and how many clicked emails does it explain?
  - >-
    For emails sent in {period}, the number that Klaviyo marks as clicked at least once is above the sessions that email
    brought to the site. What is the biggest cause of the gap, and how many emails is its part?
#}
select period, count(clicked_at) as value
from {{ ref('emails') }}
join {{ ref('periods') }} on day = sent_on and grain = 'month' and has_web
group by all
