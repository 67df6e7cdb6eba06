{#
tier: diagnostic
domain: marketing
answer: cause
reason: >-
  The purchases that {platform} claims include view-through ones, by people who saw an ad but came to the shop another
  way.
size: the view-through purchases that it claims
decoys:
  - Orders are missing from Shopify.
  - Cancelled orders make up the gap.
asks:
  - >-
    Counting each purchase once, and only for our own campaigns, {platform} still claims far more purchases in {period}
    than its ads really brought us. What is the main reason, and how many purchases does it explain?
  - >-
    Why does {platform} take credit for many more purchases in {period} than our records give it, even with each counted
    once and only our own campaigns included? Give the main cause and the number of purchases it accounts for.
#}
select period, platform, sum(view_through_orders) as value
from {{ ref('ad_days') }}
join {{ ref('periods') }} using (day)
where grain = 'quarter'
group by all
