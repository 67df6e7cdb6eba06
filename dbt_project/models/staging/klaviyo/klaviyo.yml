version: 2

models:
  - name: stg_klaviyo__messages
    description: One row for each campaign and each flow.
