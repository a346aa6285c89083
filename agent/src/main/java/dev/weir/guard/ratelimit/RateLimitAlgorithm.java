package dev.weir.guard.ratelimit;

/**
 * The state of one bucket or window. It only computes with the time passed in; its owner does the
 * locking.
 */
public abstract class RateLimitAlgorithm extends KeyUsage {
  /** Bounds reported waits, so that adding one to a clock value cannot overflow. */
  private static final long MAX_WAIT_NANOS = Long.MAX_VALUE / 4;

  public final RateParameters rateParameters;

  RateLimitAlgorithm(RateParameters rateParameters) {
    this.rateParameters = rateParameters;
  }

  /**
   * Returns the time until {@code callCount} calls could have been admitted, each as early as
   * possible.
   */
  public abstract long getWaitNanos(long now, long callCount);

  /** Charges calls that {@link #getWaitNanos} has allowed. */
  public abstract void consumeCalls(long now, long callCount);

  /** Refunds one call that was charged at {@code acquiredAtNanos}. */
  public abstract void refundCall(long now, long acquiredAtNanos);

  /** Returns the number of calls that would be admitted immediately. */
  abstract long getAvailableCalls(long now);

  /** Returns when the full capacity is available again if there are no further calls. */
  abstract long getFullAtNanos();

  /**
   * Initializes a new state with {@code usedFraction}, which need not have any effect after {@code
   * untilNanos}.
   */
  public abstract void initializeUsage(long now, double usedFraction, long untilNanos);

  /** Initializes a new state from {@code oldState}, which has different parameters. */
  public void inheritUsage(RateLimitAlgorithm oldState, long now) {
    initializeUsage(now, oldState.getUsedFraction(now), Long.MAX_VALUE);
  }

  /** Returns the time at which a constant refill rate would clear the deficit. */
  abstract long getDeficitEndNanos(long now);

  @Override
  public long getRetainUntilNanos(long now) {
    return getDeficitEndNanos(now);
  }

  @Override
  public final void onEvicted(long now) {
    long untilNanos = getDeficitEndNanos(now);
    if (untilNanos > now) {
      rateParameters.getOrCreateEvictedKeys().addDeficit(key, untilNanos, now);
    }
  }

  /** Rounds up a floating-point wait, and clamps it between 0 and {@link #MAX_WAIT_NANOS}. */
  static long clampWaitNanos(double nanos) {
    return (long) Math.max(0, Math.min(Math.ceil(nanos), (double) MAX_WAIT_NANOS));
  }
}
