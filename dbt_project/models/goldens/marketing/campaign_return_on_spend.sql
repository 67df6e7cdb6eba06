{#
domain: marketing
unit: ratio
asks:
  - In {period}, how many dollars of net sales did the shop take from the "{campaign}" campaign for each dollar we spent
    on it?
  - What was the return on ad spend of the "{campaign}" campaign in {period}, as the ratio of its orders' net sales to
    its spend? Use the shop's orders, not the platform's claims.
  - For {period}, divide the net sales of the shop's orders that came from the "{campaign}" campaign by what that
    campaign cost. What is the ratio?
#}
with spend as (
    select period, campaign, sum(spend_cents) / 100 as part_spend
    from {{ ref('ad_days') }}
    join {{ ref('periods') }} using (day)
    where grain = 'quarter'
    group by all
),

sold as (
    select period, campaign, sum(net_cents) / 100 as part_net_sales
    from {{ ref('sales') }}
    join {{ ref('periods') }} on day = ordered_on and grain = 'quarter'
    group by all
    having count(*) >= 10
)

select *, part_net_sales / part_spend as value
from spend
join sold using (period, campaign)
