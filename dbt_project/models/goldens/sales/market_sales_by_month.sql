{#
domain: sales
answer: table
unit: usd
asks:
  - What were our net sales to {destination} in each month of {period}?
  - Break down net sales to {destination} in {period} by month.
  - Give me month-by-month net sales on orders to {destination} for {period}.
#}
select
    period,
    if(country like 'United %', 'the ', '') || country as destination,
    monthname(day) as label,
    sum(net_cents) / 100 as value
from {{ ref('sales') }}
join {{ ref('periods') }} on day = ordered_on and grain = 'quarter'
group by period, country, label
qualify count(*) over (partition by period, country) = 3 and sum(count(*)) over (partition by period, country) >= 20
