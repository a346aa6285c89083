package dev.weir.guard.ratelimit.distributed;

import dev.weir.guard.ratelimit.Quota;
import dev.weir.guard.ratelimit.RateLimitSpec;
import dev.weir.guard.ratelimit.RateLimitSpec.Algorithm;
import dev.weir.guard.ratelimit.RateParameters;
import dev.weir.time.AgentScheduler;

/**
 * One tier of a distributed limit. Its parameters are sent with each request, so the store holds no
 * rules.
 */
public final class DistributedLimitParameters {
  /** Limits with a longer interval gain little from leases, and stay exact. */
  private static final double MAX_LEASED_INTERVAL_NANOS = 5_000_000;

  /**
   * The intervals by which a call's cost would fall over one warm-up at its initial, steepest
   * slope.
   */
  private static final double MAX_WARM_UP_SLOPE = 6;

  private static final long MAX_LEASE_CALLS = 100_000;
  private static final long MAX_LEASE_BACKOFF_NANOS = 20_000_000L;
  private static final long MIN_USAGE_DECAY_NANOS = 2_000_000_000L;

  public final Algorithm algorithm;
  public final Quota quota;
  public final long cost;
  public final long warmUpNanos;

  /** The maximum simulated wait for a permit in observe mode; otherwise 0. */
  public final long maxWaitNanos;

  /**
   * The maximum number of calls that all JVMs together hold in leases: the refill during one lease
   * TTL.
   */
  public final long leaseBudget;

  /** The time in which a past call's weight in a JVM's fallback quota decays to 1/e. */
  public final long usageDecayNanos;

  final String label;
  final String tierName;
  final RateParameters rateParameters;
  final RateLimitStore store;
  final AgentScheduler scheduler;

  /** How long an exhausted high-traffic key waits, so that enough refills for a useful lease. */
  final long leaseBackoffNanos;

  DistributedLimitParameters(
      String label,
      String tierName,
      RateLimitSpec spec,
      RateParameters rateParameters,
      RateLimitStore store,
      AgentScheduler scheduler) {
    this.label = label;
    this.tierName = tierName;
    this.rateParameters = rateParameters;
    this.store = store;
    this.scheduler = scheduler;
    algorithm = rateParameters.algorithm;
    quota = rateParameters.quota;
    cost = rateParameters.cost;
    warmUpNanos = rateParameters.warmUpNanos;
    maxWaitNanos = rateParameters.maxWaitNanos;
    usageDecayNanos = Math.max(MIN_USAGE_DECAY_NANOS, rateParameters.periodNanos);
    double intervalNanos = rateParameters.getExactIntervalNanos();
    long refilledPerTtl =
        (long) Math.min((double) MAX_LEASE_CALLS, PermitLease.TTL_NANOS / intervalNanos);
    leaseBudget =
        intervalNanos > MAX_LEASED_INTERVAL_NANOS || maxWaitNanos > 0
            ? 0
            : Math.min(refilledPerTtl, rateParameters.capacity / 4);
    leaseBackoffNanos =
        spec.queue.allowsWaiting()
            ? 0
            : Math.min(MAX_LEASE_BACKOFF_NANOS, rateParameters.refillNanos / 50);
  }

  /** Returns a lower bound for {@code waitNanos}, since the cost of a call falls during warm-up. */
  long getMinWaitNanos(long waitNanos) {
    return warmUpNanos == 0
        ? waitNanos
        : (long)
            (waitNanos
                / (1 + MAX_WARM_UP_SLOPE * rateParameters.getExactIntervalNanos() / warmUpNanos));
  }

  long getNowNanos() {
    return rateParameters.clock.getNanos();
  }
}
