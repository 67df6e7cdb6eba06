{#
domain: marketing
unit: usd
asks:
  - How many dollars did we spend on ads in {period} for each customer who placed their first order then, whatever
    channel they came by?
  - What was our blended acquisition cost in {period}, in dollars? I mean all ad spend divided by all first-time
    customers, from any channel.
  - Divide our total ad spend for {period} by the number of new customers we won then across all channels. What is that
    in dollars?
#}
with spend as (
    select period, sum(spend_cents) / 100 as part_spend
    from {{ ref('ad_days') }}
    join {{ ref('periods') }} using (day)
    where grain in ('month', 'quarter')
    group by all
),

won as (
    select period, count(*) as part_new_customers
    from {{ ref('customer_sales') }}
    join {{ ref('periods') }} on day = ordered_on and grain in ('month', 'quarter')
    where nth = 1
    group by all
)

select *, part_spend / part_new_customers as value
from spend
join won using (period)
where part_new_customers >= 20
