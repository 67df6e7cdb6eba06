{#
domain: products
answer: ranking
asks:
  - Which three products in the {category} category sold the most units in {period}? Rank them.
  - Rank our top three products in the {category} category by units sold in {period}.
  - What were the three best-selling products of the {category} category in {period} by units, best first?
#}
select period, category, product as label, sum(quantity) as value
from {{ ref('sold_lines') }}
join {{ ref('periods') }} on day = ordered_on and grain = 'quarter'
group by period, category, product
qualify sum(value) over (partition by period, category) >= 40
