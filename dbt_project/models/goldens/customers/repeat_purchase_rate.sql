{#
domain: customers
unit: percent
asks:
  - What percentage of the customers who were new in {period} ordered again within 90 days of their first order?
  - Of the people whose first order was in {period}, what percentage placed a second one within 90 days of it?
  - For new customers from {period}, give me the percentage who made a repeat purchase within 90 days of their first.
#}
select
    period,
    count_if(nth = 2 and ordered_on - first_ordered_on <= 90) as part_repeaters,
    count_if(nth = 1) as part_new_customers,
    100 * part_repeaters / part_new_customers as value
from {{ ref('customer_sales') }}
join {{ ref('periods') }} on day = first_ordered_on and grain in ('month', 'quarter') and days_since > 106
group by period
having part_repeaters >= 10
