# For runs that Dagster starts.
agent: ../agent/scripted.yml
warehouse_variable: SHOP_WAREHOUSE
skills: [../revenue-skill.md]
cron: 0 6 * * 1
