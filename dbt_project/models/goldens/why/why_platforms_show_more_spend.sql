{#
tier: diagnostic
domain: marketing
answer: cause
unit: usd
traps: [duplicate_ad_connection, sister_brand_ads, foreign_ad_currency]
size: the part of the gap that it accounts for
asks:
  - >-
    Our dashboard adds up all the spend that Google Ads and Meta report. For {period} it is higher than what our
    advertising really cost, though not double. What is the biggest reason, and by how many dollars does it inflate the
    total?
  - >-
    Totalling all the spend reported by Google Ads and Meta for {period} gives somewhat more than finance says our ads
    cost. What is the largest cause of the gap, and how large is its part in dollars?
#}
select period, sum(spend_cents) / 100 as value
from {{ ref('ad_days') }}
join {{ ref('periods') }} using (day)
where grain = 'quarter'
group by all
