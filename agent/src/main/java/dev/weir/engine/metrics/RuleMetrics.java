package dev.weir.engine.metrics;

import dev.weir.guard.Guard;
import dev.weir.guard.GuardType;
import dev.weir.guard.Permit;
import dev.weir.guard.metrics.CallMetricsRecorder;
import dev.weir.guard.metrics.LongAdderArray;
import dev.weir.guard.registry.GuardTypes;
import dev.weir.rule.PartitionSpec;
import dev.weir.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** The metrics of a rule. They are collected only while the admin port is enabled. */
public final class RuleMetrics {
  /** The guard name under which the rejections by a deadline are counted. */
  public static final String DEADLINE_NAME = "deadline";

  final CallMetricsRecorder callMetrics;
  final TopRejectedKeys topRejectedKeys;

  /** The enforced and the observed count by guard name. Not modified after construction. */
  private final Map<String, LongAdderArray> rejectionCounts = new HashMap<>();

  public RuleMetrics(Clock clock) {
    callMetrics = new CallMetricsRecorder(clock);
    topRejectedKeys = new TopRejectedKeys(clock);
    for (GuardType type : GuardTypes.getAll()) {
      rejectionCounts.put(type.getName(), new LongAdderArray(2));
    }
    rejectionCounts.put(DEADLINE_NAME, new LongAdderArray(2));
  }

  /** Returns the guard that measures the rule's calls. */
  public Guard getRecorder() {
    return callMetrics;
  }

  static int getCounterIndex(boolean isObserved) {
    return isObserved ? 1 : 0;
  }

  public void countRejection(String guardName, boolean isObserved) {
    Objects.requireNonNull(rejectionCounts.get(guardName)).increment(getCounterIndex(isObserved));
  }

  Map<String, long[]> getRejectionCounts() {
    Map<String, long[]> sums = new HashMap<>();
    rejectionCounts.forEach((guardName, counts) -> sums.put(guardName, counts.getSums()));
    return sums;
  }

  public void countRejectedKey(PartitionSpec partition, Permit permit) {
    // The same value has the same hash under different keys, so the keys' hash is added.
    long keyId = permit.key + partition.keys.hashCode();
    if (permit.keyParts != null && topRejectedKeys.countRejection(keyId)) {
      topRejectedKeys.setLabel(
          keyId, KeyMasker.formatLabel(partition, permit.tier, permit.keyParts));
    }
  }
}
