{#
domain: customers
unit: days
asks:
  - Among customers who were new in {period} and ordered again within 180 days, what was the mean number of days from
    first order to second?
  - Take the people whose first order was in {period} and whose second came within 180 days of it. On average (the
    mean), how many days apart were the two?
  - For new customers from {period} who reordered within 180 days, what was the mean gap in days between their first two
    orders?
#}
select
    period,
    sum(ordered_on - first_ordered_on) as part_days,
    count(*) as part_customers,
    part_days / part_customers as value
from {{ ref('customer_sales') }}
join {{ ref('periods') }} on day = first_ordered_on and grain in ('month', 'quarter') and days_since > 194
where nth = 2 and ordered_on - first_ordered_on <= 180
group by period
having part_customers >= 12
