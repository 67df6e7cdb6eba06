# Copied to $BENCHOUSE_HOME/dagster on first use. Edit the copy.
telemetry:
  enabled: false
nux:
  enabled: false
concurrency:
  runs:
    max_concurrent_runs: 2
