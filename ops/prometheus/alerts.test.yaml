# promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 5m

tests:
  - name: a healthy run every day raises nothing
    interval: 5m
    input_series:
      - {series: 'intent_gate_nightly_store_up{name="a"}', values: 1x1151}
      - {series: 'intent_gate_nightly_undelivered_alarms{name="a"}', values: 0x1151}
      - {series: 'intent_gate_nightly_status{name="a", status="healthy"}', values: 1x1151}
      - {series: 'intent_gate_nightly_status{name="a", status="drift"}', values: 0x1151}
      - series: intent_gate_nightly_last_run_timestamp_seconds{name="a"}
        values: &daily 0x287 86400x287 172800x287 259200x287
      - series: intent_gate_nightly_last_good_timestamp_seconds{name="a"}
        values: *daily
    promql_expr_test:
      - {expr: "count_over_time(ALERTS[4d])", eval_time: 95h, exp_samples: []}

  - name: each bad status raises its own alert, once for two schedulers
    interval: 5m
    input_series:
      - {series: 'intent_gate_nightly_status{name="a", status="drift", instance="1"}', values: 1x2}
      - {series: 'intent_gate_nightly_status{name="a", status="drift", instance="2"}', values: 1x2}
      - {series: 'intent_gate_nightly_status{name="b", status="broken"}', values: 1x2}
      - {series: 'intent_gate_nightly_status{name="c", status="skipped"}', values: 1x2}
      - {series: 'intent_gate_nightly_status{name="d", status="no_baseline"}', values: 1x2}
      - {series: 'intent_gate_nightly_status{name="e", status="drift"}', values: 1x2}
      - {series: 'intent_gate_nightly_diagnosis{name="e", diagnosis="below_floor"}', values: 1x2}
      - {series: 'intent_gate_nightly_diagnosis{name="f", diagnosis="worse"}', values: 1x2}
    promql_expr_test:
      - expr: &firing count by (alertname, name) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="IntentGateDrift", name="a"}', value: 1}
          - {labels: '{alertname="IntentGateBelowFloor", name="e"}', value: 1}
          - {labels: '{alertname="IntentGateWorse", name="f"}', value: 1}
          - {labels: '{alertname="IntentGateRunBroken", name="b"}', value: 1}
          - {labels: '{alertname="IntentGateRunSkipped", name="c"}', value: 1}
          - {labels: '{alertname="IntentGateNoBaseline", name="d"}', value: 1}

  - name: a scheduler that has died is noticed, though its metrics file is still read
    interval: 5m
    input_series:
      - {series: 'intent_gate_nightly_store_up{name="a"}', values: 1x920}
      - {series: 'intent_gate_nightly_last_run_timestamp_seconds{name="a"}', values: 0x920}
      - {series: 'intent_gate_nightly_last_good_timestamp_seconds{name="a"}', values: 0x920}
    promql_expr_test:
      - {expr: *firing, eval_time: 27h, exp_samples: []}
      - expr: *firing
        eval_time: 29h
        exp_samples:
          - {labels: '{alertname="IntentGateNotRunning", name="a"}', value: 1}
      - expr: *firing
        eval_time: 75h
        exp_samples:
          - {labels: '{alertname="IntentGateNotRunning", name="a"}', value: 1}
          - {labels: '{alertname="IntentGateNoGoodRun", name="a"}', value: 1}

  - name: faults that last are raised, and so is silence
    interval: 5m
    input_series:
      - {series: 'intent_gate_nightly_store_up{name="a"}', values: 0x6 stale}
      - {series: 'intent_gate_nightly_undelivered_alarms{name="b"}', values: 1x6 stale}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: []}
      - expr: *firing
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="IntentGateStoreDown", name="a"}', value: 1}
          - {labels: '{alertname="IntentGateAlarmUndelivered", name="b"}', value: 1}
      - expr: *firing
        eval_time: 70m
        exp_samples:
          - {labels: '{alertname="IntentGateMetricsMissing"}', value: 1}
