package dev.weir.admin;

import dev.weir.engine.metrics.RuleMetricsSnapshot;
import dev.weir.guard.metrics.CallMetricsRecorder;
import dev.weir.rule.EnforcementMode;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The change in a rule's metrics between two snapshots. Rates are per second. */
final class MetricsDelta {
  private static final double P99_QUANTILE = 0.99;

  final double admittedRate;

  /** Includes the calls that a rule in observe mode would have rejected. */
  final double rejectedRate;

  final double failedRate;

  /** NaN if no call completed, as is {@link #p99Millis}. */
  final double meanMillis;

  /** An upper bound on the 99th percentile. */
  final double p99Millis;

  /** If {@code earlier} is null, the delta covers everything counted so far. */
  MetricsDelta(
      @Nullable RuleMetricsSnapshot earlier, RuleMetricsSnapshot after, double elapsedSeconds) {
    RuleMetricsSnapshot before = earlier != null && after.continuesFrom(earlier) ? earlier : null;
    admittedRate =
        (after.admittedCount - (before == null ? 0 : before.admittedCount)) / elapsedSeconds;
    rejectedRate =
        (countRejections(after) - (before == null ? 0 : countRejections(before))) / elapsedSeconds;
    failedRate = (after.failureCount - (before == null ? 0 : before.failureCount)) / elapsedSeconds;
    long[] bucketCounts = after.latencyBucketCounts.clone();
    for (int i = 0; before != null && i < bucketCounts.length; i++) {
      bucketCounts[i] -= before.latencyBucketCounts[i];
    }
    long completedCount = LongStream.of(bucketCounts).sum();
    double totalSeconds =
        after.totalLatencySeconds - (before == null ? 0 : before.totalLatencySeconds);
    meanMillis = completedCount == 0 ? Double.NaN : 1000 * totalSeconds / completedCount;
    p99Millis =
        completedCount == 0
            ? Double.NaN
            : 1000 * computeP99BoundSeconds(bucketCounts, completedCount, totalSeconds);
  }

  private static long countRejections(RuleMetricsSnapshot snapshot) {
    return snapshot.getRejectedCount(EnforcementMode.ENFORCE)
        + snapshot.getRejectedCount(EnforcementMode.OBSERVE);
  }

  /**
   * Returns the upper bound of the percentile's bucket: an interpolated value would be an estimate
   * that appears exact. The slowest calls together cannot exceed {@code totalSeconds}, which bounds
   * the last bucket.
   */
  private static double computeP99BoundSeconds(
      long[] bucketCounts, long completedCount, double totalSeconds) {
    long rank = (long) Math.ceil(completedCount * P99_QUANTILE);
    int bucketIndex = 0;
    for (long cumulativeCount = bucketCounts[0];
        cumulativeCount < rank;
        cumulativeCount += bucketCounts[bucketIndex]) {
      bucketIndex++;
    }
    return Math.min(
        CallMetricsRecorder.getUpperBoundSeconds(bucketIndex),
        totalSeconds / (completedCount - rank + 1));
  }
}
