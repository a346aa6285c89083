package dev.weir.admin;

import dev.weir.engine.metrics.RuleMetricsSnapshot;
import dev.weir.guard.circuitbreaker.CircuitBreakerGauges;
import dev.weir.guard.registry.GuardTypes;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.ExecutionPolicySpec;
import dev.weir.rule.GuardSpec;
import dev.weir.rule.PartitionSpec;
import dev.weir.rule.Rule;
import dev.weir.rule.text.TextFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Summarizes a rule for display. It omits the values that keys are compared with, which may be
 * secrets.
 */
final class RuleSummary {
  /** A rule has the first state that applies. The most urgent states come first. */
  enum State {
    BREAKER_OPEN,
    FAILING,
    REFUSING,
    WOULD_REFUSE,
    OK,
    IDLE,
    NEVER_MATCHED,
    OFF
  }

  /** A rule is failing when its recent failure ratio exceeds this value. */
  private static final double FAILURE_RATIO_THRESHOLD = 0.05;

  private RuleSummary() {}

  static State getState(RuleMetricsSnapshot snapshot, MetricsDelta recent) {

    if (snapshot.mode == EnforcementMode.OFF) {
      return State.OFF;
    }
    if (snapshot.gauges.getOrDefault(CircuitBreakerGauges.OPEN, 0) > 0
        || snapshot.gauges.getOrDefault(CircuitBreakerGauges.HALF_OPEN, 0) > 0) {
      return State.BREAKER_OPEN;
    }
    if (recent.failedRate > FAILURE_RATIO_THRESHOLD * recent.admittedRate) {
      return State.FAILING;
    }
    if (recent.rejectedRate > 0) {
      return snapshot.mode == EnforcementMode.OBSERVE ? State.WOULD_REFUSE : State.REFUSING;
    }
    if (recent.admittedRate > 0 || snapshot.inFlightCount > 0) {
      return State.OK;
    }
    return snapshot.hasMatched() ? State.IDLE : State.NEVER_MATCHED;
  }

  static List<String> describeGuards(RuleMetricsSnapshot snapshot) {
    Rule rule = snapshot.rule;
    List<String> guards = new ArrayList<>();
    for (GuardSpec spec : rule.guards) {
      String limit = GuardTypes.getType(spec).describeLimit(spec, snapshot.gauges);
      guards.add(
          spec.getName() + (limit == null ? "" : " " + limit) + describePartition(spec.partition));
    }
    addPolicyDescriptions(rule.executionPolicy, guards);
    return guards;
  }

  private static void addPolicyDescriptions(ExecutionPolicySpec policy, List<String> guards) {
    if (policy.timeoutNanos > 0) {
      guards.add("timeout " + TextFormat.formatDuration(policy.timeoutNanos));
    }
    if (policy.deadlineNanos > 0) {
      guards.add("deadline " + TextFormat.formatDuration(policy.deadlineNanos));
    }
    if (policy.retry != null) {
      guards.add("retry " + policy.retry.maxAttempts);
    }
    if (policy.fallback != null) {
      guards.add("fallback");
    }
    if (policy.faultInjection != null
        && policy.faultInjection.untilEpochMillis > System.currentTimeMillis()) {
      guards.add("fault injection");
    }
    if (policy.isReadOnly) {
      guards.add("read-only");
    }
  }

  private static String describePartition(PartitionSpec partition) {
    return partition.isKeyed()
        ? partition.keys.stream()
            .map(Object::toString)
            .collect(Collectors.joining(" + ", " per ", ""))
        : "";
  }
}
