{#
domain: products
answer: table
unit: usd
asks:
  - What were our net sales in each product category in {period}?
  - Break down net sales for {period} by product category.
  - Give me net sales for every product category in {period}, in dollars.
#}
select period, category as label, sum(net_cents) / 100 as value
from {{ ref('sold_lines') }}
join {{ ref('periods') }} on day = ordered_on and grain in ('month', 'quarter')
group by all
