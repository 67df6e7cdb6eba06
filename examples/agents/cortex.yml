# Snowflake Cortex Analyst, with a programmatic access token in SNOWFLAKE_TOKEN. See docs/hosted-agents.md.
name: cortex-analyst
kind: cortex
url: https://myorg-myaccount.snowflakecomputing.com
# Snowflake names no version, so give the date.
build: 2027-01-02
semantic_layer: snowflake
semantic_view: BENCHOUSE.PUBLIC.SHOP
warehouse: BENCHOUSE_WH
role: BENCHOUSE_READER
