{#
domain: marketing
unit: usd
asks:
  - How much did we spend advertising on {platform} in {period}, in dollars?
  - What did our campaigns on {platform} cost us in {period}, in dollars?
  - Give me our total spend on {platform} for {period}, in dollars.
#}
select period, platform, sum(spend_cents) / 100 as value
from {{ ref('ad_days') }}
join {{ ref('periods') }} using (day)
where grain in ('month', 'quarter')
group by all
