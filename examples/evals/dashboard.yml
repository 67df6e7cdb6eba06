dashboard: Revenue
url: https://bi.example.com/revenue
charts:
  - title: Revenue by month
    unit: USD
    description: Test orders are left out.
    sql: |
      select date_trunc('month', day) as month, sum(revenue_usd) as revenue
      from revenue_certified group by month order by month
  - title: Orders by month
    sql: |
      select date_trunc('month', day) as month, sum(orders) as orders
      from revenue_certified group by month order by month
  - title: Revenue by channel, June 2026
    unit: USD
    sql: |
      select channel, sum(revenue_usd) as revenue
      from revenue_certified where day between '2026-06-01' and '2026-06-30' group by channel
  - title: Top categories by revenue, June 2026
    unit: USD
    sql: |
      select category, sum(revenue_usd) as revenue
      from revenue_certified where day between '2026-06-01' and '2026-06-30'
      group by category order by revenue desc limit 3
