# In the form of nao's test files.
name: shop-revenue-005
prompt: What was total revenue in May 2026, in USD?
sql: |
  select sum(revenue_usd) from revenue_certified where day between '2026-05-01' and '2026-05-31'
assertions:
  - type: tool_call
    tool: execute_sql
