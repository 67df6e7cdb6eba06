{#
domain: marketing
unit: usd
asks:
  - In {period}, how many dollars did we spend on {platform} for each order that the shop took through {channel}?
  - What did a {channel} order cost us in {period}, in dollars? Divide our spend on {platform} by the shop's orders from
    that channel.
  - Going by the shop's own orders, what was our cost per order from {channel} ({platform}) in {period}, in dollars?
#}
with spend as (
    select
        period,
        platform,
        if(platform = 'Meta', 'Paid Social', 'Paid Search') as channel,
        sum(spend_cents) / 100 as part_spend
    from {{ ref('ad_days') }}
    join {{ ref('periods') }} using (day)
    where grain in ('month', 'quarter')
    group by all
),

sold as (
    select period, channel, count(*) as part_orders
    from {{ ref('sales') }}
    join {{ ref('periods') }} on day = ordered_on and grain in ('month', 'quarter')
    group by all
)

select *, part_spend / part_orders as value
from spend
join sold using (period, channel)
where part_orders >= 20
