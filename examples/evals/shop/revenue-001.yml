id: shop-revenue-001        # bench-dashboard-serial by habit; any unique id is valid
title: Monthly revenue, June 2026
query: What was total revenue from 1 June 2026 to 30 June 2026, in USD?
rubric:
  - The answer reports revenue for June 2026 as USD 1.25M, with 5% tolerance.
  - The tool-calling trace contains SQL queries to the table revenue_certified.
  - The answer contains a reference to the revenue dashboard.
references:
  - https://bi.example.com/revenue
