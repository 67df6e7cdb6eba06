{#
domain: customers
unit: usd
asks:
  - What were the combined net sales in {period} of the 20 customers with the highest net sales in that time?
  - Rank customers by their net sales in {period}. How many dollars of it did the top 20 account for together?
  - How much in net sales did our 20 biggest customers of {period}, by net sales, bring in between them during that
    period?
#}
with biggest as (
    select period, customer_id, sum(net_cents) as spent_cents
    from {{ ref('customer_sales') }}
    join {{ ref('periods') }} on day = ordered_on and grain in ('quarter', 'year')
    group by period, customer_id
    qualify row_number() over (partition by period order by spent_cents desc) <= 20
)

select period, sum(spent_cents) / 100 as value
from biggest
group by all
having count(*) = 20
