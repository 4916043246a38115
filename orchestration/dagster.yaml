# Patient data stays on the machine.
telemetry:
  enabled: false
nux:
  enabled: false

# Steps print nothing, and capturing their output costs two processes each.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

# Runs take turns at the writer's lock anyway; more than a few would only wait in memory.
concurrency:
  runs:
    max_concurrent_runs: 3

# By default, a run that is launched in the UI waits up to five seconds to start.
run_queue:
  dequeue_interval_seconds: 1

# The sensor leaves a record every ten seconds.
retention:
  sensor:
    purge_after_days: {skipped: 1, failure: 7, success: 90}
  schedule:
    purge_after_days: 90
