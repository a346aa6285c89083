# Prometheus alert rules for Weir. Test a change with: promtool test rules alerts-test.yml
groups:
  - name: weir
    rules:
      - alert: WeirBreakerOpen
        # Includes half_open, so that a probe does not reset the "for" timer.
        expr: sum without (state) (weir_breakers{state!="closed"}) > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: Rule {{ $labels.rule }} on {{ $labels.instance }} has had a breaker open for a minute.

      - alert: WeirFailing
        expr: |
          sum by (job, rule) (rate(weir_calls_total{outcome="failure"}[5m]))
            / sum by (job, rule) (rate(weir_calls_total[5m])) > 0.1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of the calls under rule {{ $labels.rule }} are failing."

      - alert: WeirRefusing
        expr: |
          sum by (job, rule) (rate(weir_refused_total{mode="enforce", guard!="breaker"}[5m]))
            / (sum by (job, rule) (rate(weir_refused_total{mode="enforce"}[5m]))
               + sum by (job, rule) (rate(weir_calls_total[5m]))) > 0.1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Rule {{ $labels.rule }} is rejecting {{ $value | humanizePercentage }} of its calls.

      - alert: WeirNearConcurrencyLimit
        expr: avg_over_time(weir_in_flight[5m]) / avg_over_time(weir_concurrency_limit[5m]) > 0.9
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Rule {{ $labels.rule }} on {{ $labels.instance }} is using over 90% of its concurrency.

      - alert: WeirRulesRejected
        expr: weir_rules_valid == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The latest rules for {{ $labels.instance }} are invalid. With an invalid file, the app will not restart.

      - alert: WeirRedisDown
        expr: weir_redis_up == 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot reach Redis, so its limits are not shared."

      - alert: WeirInternalErrors
        expr: increase(weir_internal_errors_total[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: Weir on {{ $labels.instance }} had an internal error, and the affected calls proceeded. See its log.
