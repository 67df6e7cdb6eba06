{#
domain: products
unit: percent
asks:
  - Of the orders in {period} with something from the {category} category, what percentage also had goods from another
    category? Gift cards aren't goods.
  - In {period}, what percentage of orders containing a product from the {category} category also contained one from a
    different category, gift cards aside?
  - When an order in {period} included the {category} category, how often did it include another category too, not
    counting gift cards? Give a percentage of those orders.
#}
with baskets as (
    select order_id, ordered_on, category, count(*) over (partition by order_id) as categories
    from (select distinct order_id, ordered_on, category from {{ ref('sold_lines') }})
)

select
    period,
    category,
    count_if(categories > 1) as part_mixed_orders,
    count(*) as part_orders,
    100 * part_mixed_orders / part_orders as value
from baskets
join {{ ref('periods') }} on day = ordered_on and grain = 'quarter'
group by period, category
having part_mixed_orders >= 12
