{#
domain: products
unit: percent
asks:
  - What was our gross margin on the {category} category in {period}, as a percentage?
  - What percentage gross margin did the {category} category earn in {period}?
  - Give me the gross margin percentage on what we sold in the {category} category in {period}.
#}
select
    period,
    category,
    sum(net_cents) / 100 as part_net_sales,
    sum(cost_cents) / 100 as part_cost,
    100 * (1 - part_cost / part_net_sales) as value
from {{ ref('sold_lines') }}
join {{ ref('periods') }} on day = ordered_on and grain = 'quarter'
group by period, category
having count(*) >= 20
