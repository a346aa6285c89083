package dev.weir.guard.ratelimit;

import dev.weir.guard.CallOutcome;
import dev.weir.guard.Guard;
import dev.weir.guard.Permit;
import dev.weir.guard.WaitQueue;
import dev.weir.rule.text.TextFormat;
import dev.weir.time.Clock;
import org.jspecify.annotations.Nullable;

/** A {@code limit}: one bucket or window for all calls, or one for each key. */
public abstract class RateLimiter extends Guard {
  /** A queued call may be backdated by this much, so that late wake-ups do not reduce the rate. */
  public static final long MAX_BACKDATE_NANOS = 10_000_000L;

  public final RateLimitSpec spec;
  public final Clock clock;

  /** When these settings took effect. */
  public final long sinceNanos;

  /** An element is null where the rate is zero or unlimited, which needs no state. */
  private final @Nullable RateParameters[] parametersByTier;

  public final boolean observed;

  /**
   * The used fraction of a new state: 0, unless a change of {@code per} invalidated the old states.
   */
  private final double initialUsedFraction;

  private final long initialUsageAtNanos;

  /**
   * The limiter from before {@code shared} was switched, while its keys may still have a deficit.
   */
  private volatile @Nullable RateLimiter limiterBeforeSwitch;

  private final long switchExpiryNanos;

  /**
   * Creates the limiter for {@code spec}, which inherits the state of {@code previous} if that is
   * not null.
   */
  public static RateLimiter of(
      RateLimitSpec spec, boolean observed, Clock clock, @Nullable RateLimiter previous) {
    return spec.partition.isKeyed()
        ? new KeyedRateLimiter(spec, observed, clock, previous)
        : new UnkeyedRateLimiter(spec, observed, clock, previous);
  }

  RateLimiter(RateLimitSpec spec, boolean observed, Clock clock, @Nullable RateLimiter previous) {
    super(spec.partition, spec.queue, previous == null ? new WaitQueue() : previous.waitQueue);
    this.spec = spec;
    this.clock = clock;
    this.observed = observed;
    sinceNanos = clock.getNanos();
    parametersByTier = new RateParameters[spec.quotas.size()];
    for (int tier = 0; tier < parametersByTier.length; tier++) {
      Quota quota = spec.quotas.get(tier);
      if (quota.rate.permits > 0 && !quota.isUnlimited()) {
        RateParameters candidate = new RateParameters(spec, quota, observed, clock);
        parametersByTier[tier] =
            previous == null ? candidate : previous.reuseEquivalentParameters(candidate);
      }
    }
    if (previous != null && previous.hasSamePartitionKeys(partition)) {
      initialUsedFraction = previous.initialUsedFraction;
      initialUsageAtNanos = previous.initialUsageAtNanos;
    } else {
      initialUsedFraction = previous == null ? 0 : previous.getMeanUsedFraction(sinceNanos);
      initialUsageAtNanos = sinceNanos;
    }
    if (previous == null || !previous.hasSamePartitionKeys(partition)) {
      switchExpiryNanos = 0;
    } else if (previous.spec.isDistributed == spec.isDistributed) {
      limiterBeforeSwitch = previous.limiterBeforeSwitch;
      switchExpiryNanos = previous.switchExpiryNanos;
    } else {
      limiterBeforeSwitch = previous;
      switchExpiryNanos = sinceNanos + previous.getMaxRefillNanos();
    }
  }

  private long getMaxRefillNanos() {
    long maxRefillNanos = 0;
    for (RateParameters rateParameters : parametersByTier) {
      maxRefillNanos =
          rateParameters == null
              ? maxRefillNanos
              : Math.max(maxRefillNanos, rateParameters.refillNanos);
    }
    return maxRefillNanos;
  }

  /** Returns the fraction of its capacity that {@code key} has used. */
  abstract double getUsedFraction(long key, long now);

  final double getUsedFractionBeforeSwitch(long key, long now) {
    RateLimiter oldLimiter = limiterBeforeSwitch;
    if (oldLimiter != null && now > switchExpiryNanos) {
      limiterBeforeSwitch = null;
      return 0;
    }
    return oldLimiter == null ? 0 : oldLimiter.getUsedFraction(key, now);
  }

  public final String getTierName(int tier) {
    return tier == 0 ? "" : "tier " + partition.tiers.get(tier - 1).name;
  }

  /**
   * States compare their parameters by identity, so reusing the instance avoids converting them.
   */
  private RateParameters reuseEquivalentParameters(RateParameters candidate) {
    for (RateParameters rateParameters : parametersByTier) {
      if (rateParameters != null && rateParameters.isEquivalentTo(candidate)) {
        return rateParameters;
      }
    }
    return candidate;
  }

  public abstract double getMeanUsedFraction(long now);

  public final @Nullable RateParameters getRateParameters(int tier) {
    return parametersByTier[tier];
  }

  /** Returns the permit count of the rate for the tier of {@code permit}. */
  public final long getPermitsPerPeriod(Permit permit) {
    return spec.quotas.get(getTier(permit)).rate.permits;
  }

  @Override
  public final boolean refillsOverTime() {
    return true;
  }

  @Override
  public final boolean rejectsAllCalls(@Nullable Permit permit) {
    return permit == null
        ? spec.quotas.stream().anyMatch(quota -> quota.rate.permits == 0)
        : getPermitsPerPeriod(permit) == 0;
  }

  /** Whether the call's response should carry this limit's rate limit headers. */
  public final boolean reportsHeaders(Permit permit) {
    return spec.sendsHeaders && !observed && !spec.quotas.get(getTier(permit)).isUnlimited();
  }

  /** Decides for a tier whose rate is zero or unlimited. */
  public final boolean decideZeroOrUnlimited(Permit permit) {
    permit.retryAfterNanos = 0;
    permit.remaining = 0;
    permit.resetNanos = 0;
    return getPermitsPerPeriod(permit) > 0;
  }

  /** Estimates the wait from {@code limitState}, whose lock the caller holds. */
  final boolean estimateWait(
      RateLimitAlgorithm limitState, Permit permit, int callCount, long now) {
    permit.retryAfterNanos = limitState.getWaitNanos(now, callCount);
    permit.remaining = 0;
    permit.resetNanos = Math.max(permit.retryAfterNanos, limitState.getFullAtNanos() - now);
    return true;
  }

  public final RateLimitAlgorithm createLimitState(
      RateParameters rateParameters, long key, long now) {
    RateLimitAlgorithm limitState = rateParameters.createLimitState(key);
    long deficitEndNanos = rateParameters.getDeficitEndNanos(key);
    double usedBeforeSwitch = getUsedFractionBeforeSwitch(key, now);
    if (usedBeforeSwitch > 0) {
      limitState.initializeUsage(now, usedBeforeSwitch, Long.MAX_VALUE);
    } else if (deficitEndNanos > now) {
      limitState.initializeUsage(
          now,
          Math.min(1, (deficitEndNanos - now) / rateParameters.getExactRefillNanos()),
          deficitEndNanos);
    } else if (initialUsedFraction > 0) {
      limitState.initializeUsage(initialUsageAtNanos, initialUsedFraction, Long.MAX_VALUE);
    }
    return limitState;
  }

  /**
   * Decides for one call. The caller holds the lock of {@code limitState}, and read {@code now}
   * under it.
   */
  public final boolean tryConsume(RateLimitAlgorithm limitState, Permit permit, long now) {
    RateParameters rateParameters = limitState.rateParameters;
    long fromNanos = now;
    if (permit.queuedAtNanos != 0 && rateParameters.isBucket()) {
      fromNanos = Math.max(permit.queuedAtNanos, now - MAX_BACKDATE_NANOS);
    }
    long admitAtNanos = fromNanos + limitState.getWaitNanos(fromNanos, 1);
    boolean admitted = admitAtNanos - now <= rateParameters.maxWaitNanos;
    if (admitted) {
      limitState.consumeCalls(admitAtNanos, 1);
      permit.admissionStamp = admitAtNanos;
    } else {
      permit.retryAfterNanos = admitAtNanos - now;
    }
    if (spec.sendsHeaders) {
      permit.remaining = limitState.getAvailableCalls(now) * rateParameters.cost;
      permit.resetNanos = Math.max(0, limitState.getFullAtNanos() - now);
    }
    return admitted;
  }

  @Override
  public final boolean requiresOutcome() {
    return spec.countMode == RateLimitSpec.CountMode.FAILURES;
  }

  @Override
  public final void recordOutcome(Permit permit, CallOutcome outcome) {
    if (outcome == CallOutcome.SUCCESS) {
      refundPermit(permit);
    }
  }

  @Override
  public String describeRejection(Permit permit) {
    return "limit of "
        + spec.quotas.get(getTier(permit)).rate
        + (requiresOutcome() ? " failures" : "")
        + describeScope(permit)
        + " reached"
        + (permit.retryAfterNanos > 0
            ? ", next in " + TextFormat.formatApproximateDuration(permit.retryAfterNanos)
            : "");
  }
}
