package dev.weir.guard.ratelimit;

/** Counts calls in periods that start at multiples of their length since the UTC epoch. */
final class FixedWindow extends WindowAlgorithm {
  private long endNanos;
  private int usedCount;

  FixedWindow(RateParameters rateParameters) {
    super(rateParameters);
  }

  @Override
  long getPeriodStartNanos(long atNanos) {
    return atNanos
        - Math.floorMod(
            atNanos + rateParameters.clock.getUtcOffsetNanos(), rateParameters.periodNanos);
  }

  @Override
  long getUsedCount(long now) {
    return now < endNanos ? usedCount : 0;
  }

  @Override
  long getWaitWithinCapacityNanos(long now, long callCount) {
    // The period is in the future if an observed call has a simulated wait for it.
    long opensAtNanos =
        getUsedCount(now) + callCount > rateParameters.capacity
            ? endNanos
            : endNanos - rateParameters.periodNanos;
    return Math.max(0, opensAtNanos - now);
  }

  @Override
  public void consumeCalls(long now, long callCount) {
    if (now >= endNanos) {
      endNanos = getPeriodStartNanos(now) + rateParameters.periodNanos;
      usedCount = 0;
    }
    usedCount += (int) callCount;
  }

  @Override
  public void refundCall(long now, long acquiredAtNanos) {
    if (usedCount > 0 && acquiredAtNanos >= endNanos - rateParameters.periodNanos) {
      usedCount--;
    }
  }

  @Override
  long getFullAtNanos() {
    return endNanos;
  }

  @Override
  public void initializeUsage(long now, double usedFraction, long untilNanos) {
    consumeCalls(now, toCallCount(usedFraction));
  }
}
