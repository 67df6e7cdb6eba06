name: benchouse
profile: benchouse
config-version: 2
require-dbt-version: ">=1.11.0"

flags:
  send_anonymous_usage_stats: false

models:
  benchouse:
    staging:
      +materialized: view
    reference:
      +materialized: table
    goldens:
      +materialized: table
    # The tables that semantic layers are written over. Exports carry their SQL, so no build needs them.
    semantic:
      +materialized: ephemeral
