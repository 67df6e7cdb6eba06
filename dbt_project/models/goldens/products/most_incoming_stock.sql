{#
domain: products
answer: label
asks:
  - Which product in the {category} category has the most units on their way to our warehouses right now?
  - In the {category} category, which product do we have the most incoming units of, across all warehouses?
  - Looking at inbound units that haven't reached our warehouses yet, which product in the {category} category has the
    most?
#}
select category, product as label, sum(incoming_units) as value
from {{ ref('stock') }}
group by all
