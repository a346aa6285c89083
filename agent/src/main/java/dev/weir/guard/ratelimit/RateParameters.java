package dev.weir.guard.ratelimit;

import dev.weir.guard.ratelimit.RateLimitSpec.Algorithm;
import dev.weir.time.Clock;
import org.jspecify.annotations.Nullable;

/**
 * The parameters that all buckets or windows of one tier share, in units of calls. A duration is
 * whole nanoseconds plus a remainder in units of {@code 1 / permits} ns, so that no rate is
 * rounded.
 */
public final class RateParameters {
  public final Algorithm algorithm;
  public final Quota quota;
  public final long cost;
  public final long warmUpNanos;
  public final Clock clock;

  /** The maximum simulated wait for a permit in observe mode; otherwise 0. */
  public final long maxWaitNanos;

  public final long permits;
  public final long periodNanos;

  /** The number of calls that a full bucket or an unused window admits at once. */
  public final long capacity;

  /** The time to refill one call. */
  final long intervalNanos;

  final long intervalRemainder;

  /** The time to refill the entire capacity. */
  public final long refillNanos;

  final long refillRemainder;

  private final RateLimitSpec spec;
  private final boolean observed;
  private volatile @Nullable EvictedKeySketch evictedKeys;

  /** The quota's rate must be above zero. */
  RateParameters(RateLimitSpec spec, Quota quota, boolean observed, Clock clock) {
    this.spec = spec;
    this.observed = observed;
    this.algorithm = spec.algorithm;
    this.quota = quota;
    this.cost = spec.cost;
    this.warmUpNanos = spec.warmUpNanos;
    this.clock = clock;
    permits = quota.rate.permits;
    periodNanos = quota.rate.periodNanos;
    long capacityPermits = algorithm == Algorithm.LEAKY_BUCKET ? cost : quota.burst;
    capacity = capacityPermits / cost;
    intervalNanos = toWholeNanos(cost);
    intervalRemainder = toRemainder(cost);
    refillNanos = toWholeNanos(capacityPermits);
    refillRemainder = toRemainder(capacityPermits);
    double queueNanos = spec.queue.maxWaiting * getExactIntervalNanos();
    maxWaitNanos = observed ? (long) Math.min((double) spec.queue.maxWaitNanos, queueNanos) : 0;
  }

  public RateParameters withQuota(Quota newQuota) {
    return new RateParameters(spec, newQuota, observed, clock);
  }

  private long toWholeNanos(long permitCount) {
    return permitCount * (periodNanos / permits) + permitCount * (periodNanos % permits) / permits;
  }

  private long toRemainder(long permitCount) {
    return permitCount * (periodNanos % permits) % permits;
  }

  public double getExactIntervalNanos() {
    return intervalNanos + (double) intervalRemainder / permits;
  }

  double getExactRefillNanos() {
    return refillNanos + (double) refillRemainder / permits;
  }

  public boolean isBucket() {
    return algorithm == Algorithm.TOKEN_BUCKET || algorithm == Algorithm.LEAKY_BUCKET;
  }

  boolean isEquivalentTo(RateParameters other) {
    return algorithm == other.algorithm
        && quota.equals(other.quota)
        && cost == other.cost
        && warmUpNanos == other.warmUpNanos
        && maxWaitNanos == other.maxWaitNanos;
  }

  public RateLimitAlgorithm createLimitState(long key) {
    RateLimitAlgorithm limitState = createLimitState();
    limitState.key = key;
    return limitState;
  }

  /**
   * Returns a state with these parameters and the used fraction of {@code oldState} at {@code
   * atNanos}.
   */
  public RateLimitAlgorithm convertLimitState(RateLimitAlgorithm oldState, long atNanos) {
    RateLimitAlgorithm limitState = createLimitState(oldState.key);
    limitState.inheritUsage(oldState, atNanos);
    return limitState;
  }

  private RateLimitAlgorithm createLimitState() {
    if (isBucket()) {
      return warmUpNanos > 0 ? new WarmUpTokenBucket(this) : new TokenBucket(this);
    }
    return algorithm == Algorithm.FIXED_WINDOW ? new FixedWindow(this) : new SlidingWindow(this);
  }

  /**
   * Returns the time until which {@code key}, which has no state in the table, may have a deficit.
   */
  public long getDeficitEndNanos(long key) {
    EvictedKeySketch sketch = evictedKeys;
    return sketch == null ? 0 : sketch.getDeficitEndNanos(key);
  }

  /**
   * Copies the deficits of evicted keys, each scaled to the same fraction of the new refill time.
   */
  void inheritEvictedKeys(RateParameters oldParameters, long now) {
    EvictedKeySketch oldSketch = oldParameters.evictedKeys;
    if (oldSketch != null) {
      getOrCreateEvictedKeys()
          .addAll(oldSketch, now, getExactRefillNanos() / oldParameters.getExactRefillNanos());
    }
  }

  synchronized EvictedKeySketch getOrCreateEvictedKeys() {
    EvictedKeySketch sketch = evictedKeys;
    if (sketch == null) {
      sketch = new EvictedKeySketch();
      evictedKeys = sketch;
    }
    return sketch;
  }
}
