package dev.weir.engine.metrics;

import dev.weir.guard.CallOutcome;
import dev.weir.guard.Gauge;
import dev.weir.guard.Guard;
import dev.weir.guard.metrics.CallMetricsRecorder;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.Rule;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** A rule's metrics at one point in time. Each attempt counts as a call. */
public final class RuleMetricsSnapshot {
  public final Rule rule;

  /** The rule's mode, capped by the file's mode. */
  public final EnforcementMode mode;

  public final long successCount;
  public final long failureCount;
  public final long cancellationCount;

  /** Includes both ended and in-flight calls. */
  public final long admittedCount;

  public final long inFlightCount;

  /**
   * The number of ended calls in each {@linkplain CallMetricsRecorder#getUpperBoundSeconds latency
   * bucket}.
   */
  public final long[] latencyBucketCounts;

  public final double totalLatencySeconds;

  /** The values that the rule's guards report. */
  public final Map<Gauge, Integer> gauges = new HashMap<>();

  public final long retryCount;
  public final long fallbackCount;
  public final long timeoutCount;

  public final Map<SkippedAction, Long> skipCounts = new EnumMap<>(SkippedAction.class);

  private final RuleMetrics metrics;
  private final Map<String, long[]> rejectionCounts;

  public RuleMetricsSnapshot(
      Rule rule,
      EnforcementMode mode,
      List<Guard> guards,
      RuleActivity activity,
      RuleMetrics metrics) {
    this.metrics = metrics;
    this.rule = rule;
    this.mode = mode;
    CallMetricsRecorder callMetrics = metrics.callMetrics;
    successCount =
        callMetrics.getEndedCount(CallOutcome.SUCCESS)
            + callMetrics.getEndedCount(CallOutcome.DECLINED);
    failureCount = callMetrics.getEndedCount(CallOutcome.FAILURE);
    cancellationCount = callMetrics.getEndedCount(CallOutcome.UNKNOWN);
    latencyBucketCounts = callMetrics.getLatencyBucketCounts();
    totalLatencySeconds = callMetrics.getTotalLatencySeconds();
    admittedCount = callMetrics.getStartedCount();
    rejectionCounts = metrics.getRejectionCounts();
    long maxInFlightCount = admittedCount - successCount - failureCount - cancellationCount;
    for (Guard guard : guards) {
      // A guard also knows of connections that are held after their call has ended.
      maxInFlightCount = Math.max(maxInFlightCount, guard.getHeldPermitCount());
      guard.collectGauges(gauges);
    }
    inFlightCount = maxInFlightCount;
    retryCount = activity.getEventCount(PolicyEvent.RETRY);
    fallbackCount = activity.getEventCount(PolicyEvent.FALLBACK);
    timeoutCount = activity.getEventCount(PolicyEvent.TIMEOUT);
    for (SkippedAction action : SkippedAction.values()) {
      skipCounts.put(action, activity.getSkipCount(action));
    }
  }

  /** Returns the name of every guard that can reject calls, whether or not the rule has it. */
  public Set<String> getGuardNames() {
    return rejectionCounts.keySet();
  }

  /**
   * Under {@link EnforcementMode#OBSERVE}, returns the number of calls that would have been
   * rejected.
   */
  public long getRejectedCount(String guardName, EnforcementMode enforcementMode) {
    int index = RuleMetrics.getCounterIndex(enforcementMode == EnforcementMode.OBSERVE);
    return Objects.requireNonNull(rejectionCounts.get(guardName))[index];
  }

  public long getRejectedCount(EnforcementMode enforcementMode) {
    long total = 0;
    for (String guardName : getGuardNames()) {
      total += getRejectedCount(guardName, enforcementMode);
    }
    return total;
  }

  /** Whether a call has matched the rule since counting began. */
  public boolean hasMatched() {
    return admittedCount > 0 || getRejectedCount(EnforcementMode.ENFORCE) > 0;
  }

  /**
   * Returns the recent rejection counts of up to {@code maxKeys} keys, in descending order, with
   * credentials masked.
   */
  public Map<String, Long> getTopRejectedKeys(int maxKeys) {
    return metrics.topRejectedKeys.getTopKeys(maxKeys);
  }

  /**
   * Whether the counters continue from those of {@code earlier}, rather than having been reset
   * since.
   */
  public boolean continuesFrom(RuleMetricsSnapshot earlier) {
    return metrics == earlier.metrics;
  }
}
