{#
domain: customers
answer: table
asks:
  - Of the customers who were new in {period}, how many ordered in the next calendar month, how many in the one after,
    and how many in the third? Name each month.
  - Follow the people whose first order was in {period}. For the three calendar months after that one, list each month
    with the number of them who bought in it.
  - For our new customers from {period}, give me a month-by-month count of those who placed an order, over the following
    three calendar months.
#}
select period, monthname(ordered_on) as label, count(distinct customer_id) as value
from {{ ref('customer_sales') }}
join {{ ref('periods') }} on day = first_ordered_on and grain = 'month' and days_since > 106
where date_diff('month', starts_on, ordered_on) between 1 and 3
group by period, label
window cohort as (partition by period)
qualify count(*) over cohort = 3 and sum(value) over cohort >= 20
