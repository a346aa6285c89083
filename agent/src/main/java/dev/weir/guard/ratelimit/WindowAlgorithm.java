package dev.weir.guard.ratelimit;

/** An algorithm that counts calls in a period. */
abstract class WindowAlgorithm extends RateLimitAlgorithm {
  WindowAlgorithm(RateParameters rateParameters) {
    super(rateParameters);
  }

  /** Returns the number of calls in the window at {@code now}. */
  abstract long getUsedCount(long now);

  /** Like {@link #getWaitNanos}, for a {@code callCount} of at most the capacity. */
  abstract long getWaitWithinCapacityNanos(long now, long callCount);

  @Override
  public long getWaitNanos(long now, long callCount) {
    if (callCount <= rateParameters.capacity) {
      return getWaitWithinCapacityNanos(now, callCount);
    }
    long fullPeriods = (callCount - 1) / rateParameters.capacity;
    long firstWaitNanos =
        getWaitWithinCapacityNanos(now, callCount - fullPeriods * rateParameters.capacity);
    return clampWaitNanos(
        getPeriodStartNanos(now + firstWaitNanos)
            - now
            + (double) fullPeriods * rateParameters.periodNanos);
  }

  /** Returns the start of the period in which a call at {@code atNanos} counts. */
  abstract long getPeriodStartNanos(long atNanos);

  @Override
  final long getAvailableCalls(long now) {
    return Math.max(0, rateParameters.capacity - getUsedCount(now));
  }

  @Override
  public final double getUsedFraction(long now) {
    return Math.min(1, (double) getUsedCount(now) / rateParameters.capacity);
  }

  final long toCallCount(double usedFraction) {
    return Math.round(usedFraction * rateParameters.capacity);
  }

  @Override
  final long getDeficitEndNanos(long now) {
    double usedFraction = getUsedFraction(now);
    if (usedFraction == 1) {
      // When restored, this is a full period's deficit for as long as the window stays exhausted.
      return now + getWaitWithinCapacityNanos(now, 1) + rateParameters.periodNanos;
    }
    return usedFraction == 0
        ? getFullAtNanos()
        : now + (long) (usedFraction * rateParameters.periodNanos);
  }
}
