package dev.weir.guard.ratelimit;

/**
 * A token bucket in which a call costs three times as much when it is cold, decreasing to the
 * normal cost over the warm-up. This reduces both its rate and its burst. It is cold once it has
 * been full for the duration of the warm-up.
 */
final class WarmUpTokenBucket extends TokenBucket {
  private static final double COLD_RATE_FACTOR = 1.0 / 3;

  private long warmUpStartNanos;

  WarmUpTokenBucket(RateParameters rateParameters) {
    super(rateParameters);
  }

  private boolean isCold(long now) {
    return fullAtNanos == 0 || now - fullAtNanos >= rateParameters.warmUpNanos;
  }

  /** Returns the cost of a call in addition to the normal interval. */
  private double getExtraCostNanos(long now) {
    long elapsedNanos = isCold(now) ? 0 : now - warmUpStartNanos;
    if (elapsedNanos >= rateParameters.warmUpNanos) {
      return 0;
    }
    double progress = (double) elapsedNanos / rateParameters.warmUpNanos;
    double rateFactor = COLD_RATE_FACTOR + (1 - COLD_RATE_FACTOR) * Math.max(0, progress);
    return rateParameters.getExactIntervalNanos() * (1 / rateFactor - 1);
  }

  @Override
  public long getWaitNanos(long now, long callCount) {
    double extraCostNanos = getExtraCostNanos(now);
    if (extraCostNanos == 0) {
      return super.getWaitNanos(now, callCount);
    }
    double intervalNanos = rateParameters.getExactIntervalNanos() + extraCostNanos;
    // However small the bucket, a full one admits a call.
    double refillNanos = Math.max(intervalNanos, rateParameters.getExactRefillNanos());
    return clampWaitNanos(
        Math.floor(getDeficitNanos(now) + callCount * intervalNanos - refillNanos));
  }

  @Override
  public void consumeCalls(long now, long callCount) {
    long extraCostNanos = (long) (callCount * getExtraCostNanos(now));
    if (isCold(now)) {
      warmUpStartNanos = now;
    }
    super.consumeCalls(now, callCount);
    fullAtNanos += extraCostNanos;
  }

  @Override
  public void refundCall(long now, long acquiredAtNanos) {
    long extraCostNanos = (long) getExtraCostNanos(acquiredAtNanos);
    super.refundCall(now, acquiredAtNanos);
    // Never earlier than the call itself, or a refund could be mistaken for an idle period.
    fullAtNanos = Math.max(acquiredAtNanos, fullAtNanos - extraCostNanos);
  }

  @Override
  public void inheritUsage(RateLimitAlgorithm oldState, long now) {
    super.inheritUsage(oldState, now);
    fullAtNanos = Math.max(fullAtNanos, Math.min(now, oldState.getFullAtNanos()));
    if (oldState instanceof WarmUpTokenBucket) {
      warmUpStartNanos = ((WarmUpTokenBucket) oldState).warmUpStartNanos;
    }
  }

  @Override
  public long getRetainUntilNanos(long now) {
    return fullAtNanos + rateParameters.warmUpNanos;
  }
}
