{#
domain: marketing
answer: ranking
unit: usd
asks:
  - Across both ad platforms, which three of our campaigns had the highest cost per click in {period}? Rank them,
    dearest first.
  - Rank our three most expensive ad campaigns by cost per click in {period}, highest first, taking Google Ads and Meta
    together.
  - On which three campaigns, on either ad platform, did we pay the most per click in {period}? Start with the most
    expensive.
#}
select period, campaign as label, sum(spend_cents) / 100 / sum(clicks) as value
from {{ ref('ad_days') }}
join {{ ref('periods') }} using (day)
where grain in ('month', 'quarter')
group by all
