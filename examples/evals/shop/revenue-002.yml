id: shop-revenue-002
title: Orders, June 2026
query: How many orders were placed in June 2026?
rubric:
  - The answer reports 574 orders.
sql: select sum(orders) from revenue_certified where day between '2026-06-01' and '2026-06-30'
