# Copied to $BENCHOUSE_HOME/dagster on first use. Edit the copy.
telemetry:
  enabled: false
nux:
  enabled: false
concurrency:
  runs:
    max_concurrent_runs: 2

# Whatever an agent prints, keys and questions included, would otherwise be stored with the run's logs.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
