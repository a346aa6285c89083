package dev.weir.guard.ratelimit;

/**
 * A token bucket stored as the instant at which it is full again. Only a refund moves that instant
 * back, so a stale clock value creates no permits. With a capacity of one call, it is the leaky
 * bucket.
 */
class TokenBucket extends RateLimitAlgorithm {
  long fullAtNanos;
  private int fullAtRemainder;

  TokenBucket(RateParameters rateParameters) {
    super(rateParameters);
  }

  @Override
  public long getWaitNanos(long now, long callCount) {
    RateParameters parameters = rateParameters;
    if (callCount > parameters.capacity) {
      return clampWaitNanos(
          getDeficitNanos(now)
              + callCount * parameters.getExactIntervalNanos()
              - parameters.getExactRefillNanos());
    }
    boolean hasDeficit = fullAtNanos >= now;
    long excessNanos =
        (hasDeficit ? fullAtNanos - now : 0)
            + callCount * parameters.intervalNanos
            - parameters.refillNanos;
    long remainder =
        (hasDeficit ? fullAtRemainder : 0)
            + callCount * parameters.intervalRemainder
            - parameters.refillRemainder;
    if (remainder > 0) {
      excessNanos +=
          remainder <= parameters.permits
              ? 1
              : (remainder + parameters.permits - 1) / parameters.permits;
    }
    return Math.max(0, excessNanos);
  }

  @Override
  public void consumeCalls(long now, long callCount) {
    if (fullAtNanos < now) {
      fullAtNanos = now;
      fullAtRemainder = 0;
    }
    shiftFullAt(
        callCount * rateParameters.intervalNanos, callCount * rateParameters.intervalRemainder);
  }

  @Override
  public void refundCall(long now, long acquiredAtNanos) {
    shiftFullAt(
        -rateParameters.intervalNanos - 1,
        rateParameters.permits - rateParameters.intervalRemainder);
  }

  private void shiftFullAt(long deltaNanos, long remainder) {
    long remainderSum = fullAtRemainder + remainder;
    long carryNanos =
        remainderSum < rateParameters.permits ? 0 : remainderSum / rateParameters.permits;
    fullAtNanos += deltaNanos + carryNanos;
    fullAtRemainder = (int) (remainderSum - carryNanos * rateParameters.permits);
  }

  final double getDeficitNanos(long now) {
    return fullAtNanos < now
        ? 0
        : (fullAtNanos - now) + (double) fullAtRemainder / rateParameters.permits;
  }

  @Override
  final long getAvailableCalls(long now) {
    long low = 0;
    long high = rateParameters.capacity;
    while (low < high) {
      long middle = (low + high + 1) / 2;
      if (getWaitNanos(now, middle) == 0) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  @Override
  final long getFullAtNanos() {
    return fullAtNanos;
  }

  @Override
  public final double getUsedFraction(long now) {
    return Math.min(1, getDeficitNanos(now) / rateParameters.getExactRefillNanos());
  }

  @Override
  public final void initializeUsage(long now, double usedFraction, long untilNanos) {
    if (usedFraction > 0) {
      fullAtNanos = now + (long) (usedFraction * rateParameters.getExactRefillNanos());
    }
  }

  @Override
  final long getDeficitEndNanos(long now) {
    return fullAtNanos;
  }
}
