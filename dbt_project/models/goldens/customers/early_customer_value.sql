{#
domain: customers
unit: usd
asks:
  - On average, how much in net sales did a customer who was new in {period} bring in within 180 days of their first
    order, that order included?
  - For people whose first order was in {period}, what were mean net sales per customer from that order and any others
    within 180 days of it?
  - What was the 180-day value of our new customers from {period}? I mean net sales per customer on their first order
    and all those within 180 days of it.
#}
select
    period,
    sum(net_cents) / 100 as part_net_sales,
    count_if(nth = 1) as part_new_customers,
    part_net_sales / part_new_customers as value
from {{ ref('customer_sales') }}
join {{ ref('periods') }} on day = first_ordered_on and grain in ('month', 'quarter') and days_since > 194
where ordered_on - first_ordered_on <= 180
group by period
having part_new_customers >= 20
