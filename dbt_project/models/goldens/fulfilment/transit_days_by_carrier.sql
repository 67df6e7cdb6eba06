{#
domain: fulfilment
answer: table
unit: days
asks:
  - For parcels delivered in {period}, what was each carrier's mean time from shipping to delivery, in days?
  - Give me the mean transit time in days, from shipping to delivery, for each carrier's parcels that arrived in
    {period}.
  - Carrier by carrier, how many days on average (the mean) did the parcels delivered in {period} take from being
    shipped to arriving?
#}
select period, carrier as label, sum(date_diff('second', shipped_at, delivered_at)) / count(*) / 86400 as value
from {{ ref('shipments') }}
join {{ ref('periods') }} on day = delivered_on and grain in ('month', 'quarter')
group by period, carrier
qualify min(count(*)) over (partition by period) >= 10
