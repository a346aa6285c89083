package dev.weir.admin;

import dev.weir.admin.http.AdminResponse;
import dev.weir.engine.Engine;
import dev.weir.engine.metrics.RuleMetrics;
import dev.weir.engine.metrics.RuleMetricsSnapshot;
import dev.weir.event.HealthStatus;
import dev.weir.event.InternalErrors;
import dev.weir.guard.Gauge;
import dev.weir.guard.metrics.CallMetricsRecorder;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.ExecutionPolicySpec;
import dev.weir.rule.Rule;
import dev.weir.rule.text.TextFormat;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Exemplars;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.prometheus.metrics.model.snapshots.Unit;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Builds the response to one Prometheus scrape. A series is exported from the start if the rule
 * could ever increment it, so that its first increase shows in a {@code rate}; other series are
 * omitted.
 */
final class PrometheusExporter {
  private static final double[] BUCKET_BOUNDS_SECONDS =
      IntStream.range(0, CallMetricsRecorder.BUCKET_COUNT)
          .mapToDouble(CallMetricsRecorder::getUpperBoundSeconds)
          .toArray();

  private final CounterSnapshot.Builder calls =
      createCounter("weir_calls", "Admitted calls that have ended. Each attempt is a call.");
  private final CounterSnapshot.Builder rejected =
      createCounter(
          "weir_refused", "Calls that were rejected, or would have been in enforce mode.");
  private final HistogramSnapshot.Builder durations =
      HistogramSnapshot.builder()
          .name("weir_call_duration_seconds")
          .unit(Unit.SECONDS)
          .help("How long admitted calls took, without their wait for a permit.");
  private final GaugeSnapshot.Builder inFlight =
      createGauge("weir_in_flight", "Calls running now.");
  private final Map<String, GaugeSnapshot.Builder> guardGaugesByName = new HashMap<>();
  private final CounterSnapshot.Builder retries =
      createCounter("weir_retries", "Attempts after a call's first.");
  private final CounterSnapshot.Builder fallbacks =
      createCounter("weir_fallbacks", "Calls whose result came from a fallback.");
  private final CounterSnapshot.Builder timeouts =
      createCounter("weir_timeouts", "Attempts that the rule's timeout or deadline stopped.");
  private final CounterSnapshot.Builder skips =
      createCounter(
          "weir_skipped", "Actions that were not taken, since they could have harmed data.");
  private final CounterSnapshot.Builder reloads =
      createCounter("weir_reloads", "Changes of the rules that were read.");
  private final GaugeSnapshot.Builder rulesValid =
      createGauge("weir_rules_valid", "0 while the latest rules are rejected and older ones stay.");
  private final GaugeSnapshot.Builder redisUp =
      createGauge("weir_redis_up", "Whether Redis is reachable.");
  private final CounterSnapshot.Builder internalErrors =
      createCounter(
          "weir_internal_errors", "Internal errors in Weir. The affected calls proceeded.");

  private PrometheusExporter() {}

  static AdminResponse exportMetrics(Engine engine) throws IOException {
    PrometheusExporter exporter = new PrometheusExporter();
    for (RuleMetricsSnapshot snapshot : engine.getMetricsSnapshots()) {
      exporter.addRuleMetrics(snapshot);
    }
    exporter.addHealth();
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    PrometheusTextFormatWriter.create().write(body, exporter.buildSnapshots());
    return AdminResponse.of(PrometheusTextFormatWriter.CONTENT_TYPE, body.toByteArray());
  }

  private void addRuleMetrics(RuleMetricsSnapshot snapshot) {
    Labels ruleLabels = Labels.of("rule", snapshot.rule.name);
    addCounterValue(calls, snapshot.successCount, ruleLabels.add("outcome", "success"));
    addCounterValue(calls, snapshot.failureCount, ruleLabels.add("outcome", "failure"));
    addCounterValue(calls, snapshot.cancellationCount, ruleLabels.add("outcome", "cancelled"));
    addRejections(snapshot, EnforcementMode.ENFORCE, ruleLabels);
    addRejections(snapshot, EnforcementMode.OBSERVE, ruleLabels);
    durations.dataPoint(
        new HistogramDataPointSnapshot(
            ClassicHistogramBuckets.of(BUCKET_BOUNDS_SECONDS, snapshot.latencyBucketCounts),
            snapshot.totalLatencySeconds,
            ruleLabels,
            Exemplars.EMPTY,
            0));
    addGaugeValue(inFlight, snapshot.inFlightCount, ruleLabels);
    snapshot.gauges.forEach((gauge, value) -> addGuardGauge(gauge, value, ruleLabels));
    ExecutionPolicySpec policy = snapshot.rule.executionPolicy;
    if (policy.retry != null || snapshot.retryCount > 0) {
      addCounterValue(retries, snapshot.retryCount, ruleLabels);
    }
    if (policy.fallback != null || snapshot.fallbackCount > 0) {
      addCounterValue(fallbacks, snapshot.fallbackCount, ruleLabels);
    }
    if (policy.timeoutNanos > 0 || policy.deadlineNanos > 0 || snapshot.timeoutCount > 0) {
      addCounterValue(timeouts, snapshot.timeoutCount, ruleLabels);
    }
    snapshot.skipCounts.forEach((action, skipCount) -> {
      if (skipCount > 0 || action.isPossibleIn(snapshot.rule)) {
        addCounterValue(skips, skipCount, ruleLabels.add("action", TextFormat.formatEnum(action)));
      }
    });
  }

  private void addRejections(
      RuleMetricsSnapshot snapshot, EnforcementMode mode, Labels ruleLabels) {
    for (String guard : snapshot.getGuardNames()) {
      long count = snapshot.getRejectedCount(guard, mode);
      if (count > 0 || (snapshot.mode == mode && hasGuard(snapshot.rule, guard))) {
        addCounterValue(
            rejected, count, ruleLabels.add("guard", guard).add("mode", mode.toString()));
      }
    }
  }

  private static boolean hasGuard(Rule rule, String guardName) {
    return guardName.equals(RuleMetrics.DEADLINE_NAME)
        ? rule.executionPolicy.deadlineNanos > 0
        : rule.hasGuard(guardName);
  }

  private void addGuardGauge(Gauge gauge, int value, Labels ruleLabels) {
    addGaugeValue(
        guardGaugesByName.computeIfAbsent(gauge.name, name -> createGauge(name, gauge.help)),
        value,
        gauge.state == null ? ruleLabels : ruleLabels.add("state", gauge.state));
  }

  private void addHealth() {
    addCounterValue(reloads, HealthStatus.getAppliedReloadCount(), Labels.of("result", "applied"));
    addCounterValue(
        reloads, HealthStatus.getRejectedReloadCount(), Labels.of("result", "rejected"));
    addGaugeValue(
        rulesValid, HealthStatus.getUnresolvedRejections().isEmpty() ? 1 : 0, Labels.EMPTY);
    HealthStatus.RedisState redis = HealthStatus.getRedisState();
    if (redis != HealthStatus.RedisState.UNUSED) {
      addGaugeValue(redisUp, redis == HealthStatus.RedisState.UP ? 1 : 0, Labels.EMPTY);
    }
    addCounterValue(internalErrors, InternalErrors.getCount(), Labels.EMPTY);
  }

  private MetricSnapshots buildSnapshots() {
    List<MetricSnapshot> snapshots = new ArrayList<>();
    Collections.addAll(
        snapshots,
        calls.build(),
        rejected.build(),
        durations.build(),
        inFlight.build(),
        retries.build(),
        fallbacks.build(),
        timeouts.build(),
        skips.build(),
        reloads.build(),
        rulesValid.build(),
        redisUp.build(),
        internalErrors.build());
    guardGaugesByName.values().forEach(gauge -> snapshots.add(gauge.build()));
    return new MetricSnapshots(snapshots);
  }

  private static CounterSnapshot.Builder createCounter(String name, String help) {
    return CounterSnapshot.builder().name(name).help(help);
  }

  private static GaugeSnapshot.Builder createGauge(String name, String help) {
    return GaugeSnapshot.builder().name(name).help(help);
  }

  private static void addCounterValue(CounterSnapshot.Builder counter, long value, Labels labels) {
    counter.dataPoint(new CounterDataPointSnapshot((double) value, labels, null, 0));
  }

  private static void addGaugeValue(GaugeSnapshot.Builder gauge, long value, Labels labels) {
    gauge.dataPoint(new GaugeDataPointSnapshot((double) value, labels, null));
  }
}
