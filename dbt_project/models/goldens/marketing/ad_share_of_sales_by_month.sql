{#
domain: marketing
answer: table
unit: percent
asks:
  - For each month of {period}, what was our total ad spend as a percentage of the shop's total net sales?
  - Month by month through {period}, what percentage of all our net sales did we spend on advertising?
  - Give me total ad spend as a percentage of total net sales for each of the three months of {period}.
#}
with spend as (
    select day, sum(spend_cents) as spend_cents from {{ ref('ad_days') }} group by all
),

sold as (
    select ordered_on as day, sum(net_cents) as net_cents from {{ ref('sales') }} group by all
)

select period, monthname(day) as label, 100 * sum(spend_cents) / sum(net_cents) as value
from {{ ref('periods') }}
left join spend using (day)
left join sold using (day)
where grain = 'quarter'
group by all
