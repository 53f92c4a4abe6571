# The two rules on times assume one run a day. `max by (name)` makes one alert of several schedulers.
groups:
  - name: intent-gate
    rules:
      - alert: IntentGateDrift
        expr: >-
          max by (name) (intent_gate_nightly_status{status="drift"}) == 1
          unless on (name) intent_gate_nightly_diagnosis{diagnosis="below_floor"} == 1
        labels: {severity: critical}
        annotations:
          summary: The gate has got worse. `intent-gate runs` shows how.

      - alert: IntentGateBelowFloor
        expr: max by (name) (intent_gate_nightly_diagnosis{diagnosis="below_floor"}) == 1
        labels: {severity: critical}
        annotations:
          summary: The gate is under one of `replay.floors`, as its baseline was.

      - alert: IntentGateWorse
        expr: max by (name) (intent_gate_nightly_diagnosis{diagnosis="worse"}) == 1
        labels: {severity: warning}
        annotations:
          summary: The gate has got worse, by too little to rule out chance. See the report.

      - alert: IntentGateRunBroken
        expr: max by (name) (intent_gate_nightly_status{status="broken"}) == 1
        labels: {severity: warning}
        annotations:
          summary: The last run broke, so quality is unknown. Try `intent-gate doctor`.

      - alert: IntentGateRunSkipped
        expr: max by (name) (intent_gate_nightly_status{status="skipped"}) == 1
        labels: {severity: warning}
        annotations:
          summary: The last run was skipped for want of memory.

      - alert: IntentGateNoBaseline
        expr: max by (name) (intent_gate_nightly_status{status="no_baseline"}) == 1
        labels: {severity: warning}
        annotations:
          summary: Drift cannot be seen until `intent-gate baseline pin` is run.

      - alert: IntentGateNotRunning
        expr: time() - max by (name) (intent_gate_nightly_last_run_timestamp_seconds) > 26 * 3600
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: No run has ended for more than a day.

      - alert: IntentGateNoGoodRun
        expr: time() - max by (name) (intent_gate_nightly_last_good_timestamp_seconds) > 48 * 3600
        for: 26h
        labels: {severity: critical}
        annotations:
          summary: No run has been healthy for days.

      - alert: IntentGateAlarmUndelivered
        expr: max by (name) (intent_gate_nightly_undelivered_alarms) > 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: The webhook is not taking alarms.

      - alert: IntentGateStoreDown
        expr: min by (name) (intent_gate_nightly_store_up) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The scheduler cannot read the store.

      - alert: IntentGateMetricsMissing
        expr: absent(intent_gate_nightly_store_up)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: No scheduler is reporting.
