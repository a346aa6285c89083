package dev.weir.guard.ratelimit;

import dev.weir.guard.Permit;
import dev.weir.guard.ratelimit.RateLimitSpec.Algorithm;
import dev.weir.time.Clock;
import org.jspecify.annotations.Nullable;

/** A rate limiter with one bucket or window for all calls. */
final class UnkeyedRateLimiter extends RateLimiter {
  /** Survives reloads. Its monitor guards its fields and the limit state. */
  private static final class State {
    @Nullable RateLimitAlgorithm limitState;
    @Nullable StripedPermitCache permitCache;

    void reclaimCachedPermits(long now) {
      if (limitState != null && permitCache != null) {
        permitCache.reclaimAll(limitState, now);
      }
    }
  }

  private final State state;
  private final boolean hasRateParameters;

  /** Null if this limiter does not prefetch permits. */
  private final @Nullable StripedPermitCache permitCache;

  UnkeyedRateLimiter(
      RateLimitSpec spec, boolean observed, Clock clock, @Nullable RateLimiter previous) {
    super(spec, observed, clock, previous);
    state =
        previous instanceof UnkeyedRateLimiter
            ? ((UnkeyedRateLimiter) previous).state
            : new State();
    RateParameters rateParameters = getRateParameters(0);
    hasRateParameters = rateParameters != null;
    synchronized (state) {
      state.reclaimCachedPermits(clock.getNanos());
      RateLimitAlgorithm oldState = state.limitState;
      if (rateParameters != null
          && (oldState == null || oldState.rateParameters != rateParameters)) {
        state.limitState =
            oldState == null
                ? createLimitState(rateParameters, 0, sinceNanos)
                : rateParameters.convertLimitState(oldState, sinceNanos);
      }
      boolean usesPermitCache =
          rateParameters != null
              && StripedPermitCache.getBatchSize(rateParameters) > 0
              && !spec.sendsHeaders
              && !requiresOutcome();
      if (usesPermitCache && state.permitCache == null) {
        state.permitCache = new StripedPermitCache();
      }
      permitCache = usesPermitCache ? state.permitCache : null;
    }
  }

  @Override
  public boolean tryAcquire(Permit permit) {
    return (permitCache != null && permitCache.tryAcquire(permit, clock))
        || acquireUnderLock(permit);
  }

  private boolean acquireUnderLock(Permit permit) {
    synchronized (state) {
      RateLimitAlgorithm limitState = state.limitState;
      if (limitState == null || !hasRateParameters) {
        return decideZeroOrUnlimited(permit);
      }
      long now = clock.getNanos();
      if (permitCache != null && permitCache.tryAcquireAndPrefetch(permit, limitState, now)) {
        return true;
      }
      state.reclaimCachedPermits(now);
      return tryConsume(limitState, permit, now);
    }
  }

  @Override
  public void refundPermit(Permit permit) {
    synchronized (state) {
      RateLimitAlgorithm limitState = state.limitState;
      if (limitState != null && hasRateParameters) {
        long now = clock.getNanos();
        state.reclaimCachedPermits(now);
        // A token bucket's prefetched permits have no timestamp.
        boolean hasNoTimestamp = permitCache != null && spec.algorithm == Algorithm.TOKEN_BUCKET;
        limitState.refundCall(now, hasNoTimestamp ? now : permit.admissionStamp);
      }
    }
    waitQueue.wakeHead(0);
  }

  @Override
  public boolean estimateWait(Permit permit, int callCount) {
    synchronized (state) {
      RateLimitAlgorithm limitState = state.limitState;
      if (limitState == null || !hasRateParameters) {
        return decideZeroOrUnlimited(permit);
      }
      long now = clock.getNanos();
      state.reclaimCachedPermits(now);
      return estimateWait(limitState, permit, callCount, now);
    }
  }

  @Override
  double getUsedFraction(long key, long now) {
    return getMeanUsedFraction(now);
  }

  @Override
  public double getMeanUsedFraction(long now) {
    synchronized (state) {
      state.reclaimCachedPermits(now);
      return state.limitState == null ? 0 : state.limitState.getUsedFraction(now);
    }
  }
}
