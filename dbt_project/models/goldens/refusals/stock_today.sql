{#
domain: products
asks:
  - How many units do we have in stock in the {category} category as of today?
  - As of today, what is our stock of the {category} category, in units?
#}
-- The answerable lookalike of stock_in_the_past.
select category, sum(available_units) as value from {{ ref('stock') }} group by all
