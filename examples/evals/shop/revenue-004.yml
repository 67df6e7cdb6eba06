# With no rubric, the answer is graded against the query's result.
id: shop-revenue-004
title: Top categories, June 2026
query: Which three categories had the most revenue in June 2026, in order?
sql: |
  select category, sum(revenue_usd) as revenue
  from revenue_certified where day between '2026-06-01' and '2026-06-30'
  group by category order by revenue desc limit 3
