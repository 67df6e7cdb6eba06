{#
domain: web
unit: usd
asks:
  - In {period}, how many dollars did we spend on the "{campaign}" campaign for each of its sessions in which something
    was added to the cart?
  - What did the "{campaign}" campaign cost per session with an add to cart in {period}, in dollars? Count only the
    sessions it brought.
  - Divide what we spent on the "{campaign}" campaign in {period} by the number of sessions from it where the visitor
    added to the cart. What is that in dollars?
#}
with spend as (
    select period, campaign, sum(spend_cents) / 100 as part_spend
    from {{ ref('ad_days') }}
    join {{ ref('periods') }} using (day)
    where grain = 'month'
    group by all
),

carts as (
    select period, campaign, count(*) as part_cart_sessions
    from {{ ref('sessions') }}
    join {{ ref('periods') }} on day = started_on and grain = 'month' and has_web
    where step >= 2
    group by all
)

select *, part_spend / part_cart_sessions as value
from spend
join carts using (period, campaign)
where part_cart_sessions >= 20
