id: shop-revenue-003
title: Revenue by channel, June 2026
query: What was revenue by channel in June 2026, in USD?
rubric:
  - The answer reports web revenue as USD 754,637, with 1% tolerance.
  - The answer reports store revenue as USD 252,497, with 1% tolerance.
  - The answer reports app revenue as USD 249,367, with 1% tolerance.
sql: |
  select channel, sum(revenue_usd) as revenue
  from revenue_certified where day between '2026-06-01' and '2026-06-30' group by channel
