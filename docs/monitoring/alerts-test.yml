rule_files: [alerts.yml]
evaluation_interval: 30s

tests:
  - name: a breaker that keeps probing alerts, and one that closes immediately does not
    interval: 30s
    input_series:
      - { series: 'weir_breakers{instance="a", rule="unavailable", state="open"}', values: 1 0 1 0 1 }
      - { series: 'weir_breakers{instance="a", rule="unavailable", state="half_open"}', values: 0 1 0 1 0 }
      - { series: 'weir_breakers{instance="a", rule="recovered", state="open"}', values: 0 0 0 1 1 }
      - { series: 'weir_breakers{instance="a", rule="recovered", state="closed"}', values: 1 1 1 0 0 }
    alert_rule_test:
      - eval_time: 2m
        alertname: WeirBreakerOpen
        exp_alerts:
          - exp_labels: { severity: critical, instance: a, rule: unavailable }
            exp_annotations: { summary: Rule unavailable on a has had a breaker open for a minute. }

  - name: a high failure rate alerts, and a low rate or no traffic does not
    interval: 1m
    input_series:
      - { series: 'weir_calls_total{rule="failing", outcome="failure"}', values: 0+25x12 }
      - { series: 'weir_calls_total{rule="failing", outcome="success"}', values: 0+75x12 }
      - { series: 'weir_calls_total{rule="healthy", outcome="failure"}', values: 0+5x12 }
      - { series: 'weir_calls_total{rule="healthy", outcome="success"}', values: 0+95x12 }
      - { series: 'weir_calls_total{rule="idle", outcome="failure"}', values: 9+0x12 }
    alert_rule_test:
      - { eval_time: 4m, alertname: WeirFailing, exp_alerts: [] }
      - eval_time: 12m
        alertname: WeirFailing
        exp_alerts:
          - exp_labels: { severity: warning, rule: failing }
            exp_annotations: { summary: 25% of the calls under rule failing are failing. }

  - name: rejections alert, except in observe mode or by a breaker
    interval: 1m
    input_series:
      - { series: 'weir_refused_total{rule="api", guard="limit", mode="enforce"}', values: 0+50x12 }
      - { series: 'weir_calls_total{rule="api", outcome="success"}', values: 0+50x12 }
      - { series: 'weir_refused_total{rule="observed", guard="limit", mode="observe"}', values: 0+50x12 }
      - { series: 'weir_calls_total{rule="observed", outcome="success"}', values: 0+50x12 }
      - { series: 'weir_refused_total{rule="unavailable", guard="breaker", mode="enforce"}', values: 0+50x12 }
      - { series: 'weir_calls_total{rule="unavailable", outcome="success"}', values: 0+0x12 }
    alert_rule_test:
      - eval_time: 12m
        alertname: WeirRefusing
        exp_alerts:
          - exp_labels: { severity: warning, rule: api }
            exp_annotations: { summary: Rule api is rejecting 50% of its calls. }

  - name: a bulkhead that stays full alerts, and one that fills in bursts does not
    interval: 1m
    input_series:
      - { series: 'weir_in_flight{instance="a", rule="full"}', values: 19+0x6 }
      - { series: 'weir_concurrency_limit{instance="a", rule="full"}', values: 20+0x6 }
      - { series: 'weir_in_flight{instance="a", rule="bursty"}', values: 20 2 20 2 20 2 20 }
      - { series: 'weir_concurrency_limit{instance="a", rule="bursty"}', values: 20+0x6 }
    alert_rule_test:
      - eval_time: 6m
        alertname: WeirNearConcurrencyLimit
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, rule: full }
            exp_annotations: { summary: Rule full on a is using over 90% of its concurrency. }

  - name: invalid rules, a Redis outage and internal errors alert until they end
    interval: 1m
    input_series:
      - { series: 'weir_rules_valid{instance="a"}', values: 1 0 0 0 0 1+0x15 }
      - { series: 'weir_redis_up{instance="a"}', values: 1 1 0 0 0 1+0x15 }
      - { series: 'weir_internal_errors_total{instance="a"}', values: 0 0 0 3+0x17 }
    alert_rule_test:
      - { eval_time: 2m, alertname: WeirRulesRejected, exp_alerts: [] }
      - eval_time: 4m
        alertname: WeirRulesRejected
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations:
              summary: The latest rules for a are invalid. With an invalid file, the app will not restart.
      - eval_time: 4m
        alertname: WeirRedisDown
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations: { summary: "a cannot reach Redis, so its limits are not shared." }
      - eval_time: 4m
        alertname: WeirInternalErrors
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations:
              summary: Weir on a had an internal error, and the affected calls proceeded. See its log.
      - { eval_time: 20m, alertname: WeirRulesRejected, exp_alerts: [] }
      - { eval_time: 20m, alertname: WeirRedisDown, exp_alerts: [] }
      - { eval_time: 20m, alertname: WeirInternalErrors, exp_alerts: [] }
