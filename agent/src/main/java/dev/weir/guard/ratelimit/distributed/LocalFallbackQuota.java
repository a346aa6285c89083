package dev.weir.guard.ratelimit.distributed;

import dev.weir.guard.ratelimit.Quota;
import dev.weir.guard.ratelimit.RateLimitAlgorithm;
import dev.weir.guard.ratelimit.RateParameters;
import dev.weir.rule.Rate;

/** This JVM's fraction of one key's limit, which decides calls while the store is unreachable. */
final class LocalFallbackQuota {
  final RateLimitAlgorithm limitState;

  private final double usedFractionAtOutage;
  private final long globalCapacity;

  /** The admitted calls that have not been reported to the store. */
  long unreportedCallCount;

  /**
   * Starts with the used fraction of {@code globalState}, so that an outage grants no extra burst.
   */
  LocalFallbackQuota(RateLimitAlgorithm globalState, double fraction, long now) {
    limitState =
        globalState
            .rateParameters
            .withQuota(scaleQuota(globalState.rateParameters, fraction))
            .createLimitState(globalState.key);
    limitState.inheritUsage(globalState, now);
    usedFractionAtOutage = globalState.getUsedFraction(now);
    globalCapacity = globalState.rateParameters.capacity;
  }

  /**
   * A quota of less than one call is rounded up to one call, and refills proportionally more
   * slowly.
   */
  private static Quota scaleQuota(RateParameters globalParameters, double fraction) {
    double callCount = fraction * globalParameters.quota.burst / globalParameters.cost;
    long burst = Math.max(1, Math.round(callCount)) * globalParameters.cost;
    if (globalParameters.isBucket()) {
      double maxPeriodNanos = (double) Rate.MAX_NANOS * globalParameters.permits / burst;
      return new Quota(
          createClampedRate(
              globalParameters.permits,
              Math.min(maxPeriodNanos, globalParameters.periodNanos / fraction)),
          burst);
    }
    long periodNanos = globalParameters.periodNanos;
    return new Quota(
        callCount < 1
            ? createClampedRate(burst, periodNanos / callCount)
            : new Rate(burst, periodNanos),
        burst);
  }

  private static Rate createClampedRate(long permits, double periodNanos) {
    return new Rate(permits, (long) Math.max(1, Math.min((double) Rate.MAX_NANOS, periodNanos)));
  }

  /**
   * Returns the fraction of the global limit to report as used. One call can exhaust a small local
   * quota, which must not be reported as if all JVMs had exhausted theirs.
   */
  double getGlobalUsedFraction(long now) {
    return Math.min(
        limitState.getUsedFraction(now),
        usedFractionAtOutage + (double) unreportedCallCount / globalCapacity);
  }
}
