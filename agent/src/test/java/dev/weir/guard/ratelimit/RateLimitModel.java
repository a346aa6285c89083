package dev.weir.guard.ratelimit;

import static java.math.BigInteger.ZERO;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/**
 * A reference model of a rate limit: exact, slow, and sharing no arithmetic with the
 * implementation.
 */
interface RateLimitModel {
  /** The time until one call is admitted. */
  long getWaitNanos(long now);

  void consumeCall(long now);

  void refundCall(long now, long acquiredAtNanos);

  long getAvailableCalls(long now);

  double getUsedFraction(long now);

  static RateLimitModel of(RateLimitSpec spec) {
    Quota quota = spec.quotas.get(0);
    long capacity = quota.rate.permits / spec.cost;
    return switch (spec.algorithm) {
      case TOKEN_BUCKET -> new BucketModel(quota, quota.burst, spec.cost);
      case LEAKY_BUCKET -> new BucketModel(quota, spec.cost, spec.cost);
      case FIXED_WINDOW -> new WindowModel(capacity, quota.rate.periodNanos, true);
      case SLIDING_WINDOW -> new WindowModel(capacity, quota.rate.periodNanos, false);
    };
  }

  /** Tokens as a fraction, whose denominator is the period in nanoseconds. */
  final class BucketModel implements RateLimitModel {
    private final BigInteger refillPerNano;
    private final BigInteger capacity;
    private final BigInteger callCost;
    private BigInteger tokens;
    private long lastRefillNanos;

    BucketModel(Quota quota, long burst, long cost) {
      refillPerNano = BigInteger.valueOf(quota.rate.permits);
      capacity = BigInteger.valueOf(burst).multiply(BigInteger.valueOf(quota.rate.periodNanos));
      callCost = BigInteger.valueOf(cost).multiply(BigInteger.valueOf(quota.rate.periodNanos));
      tokens = capacity;
    }

    private BigInteger refillTokens(long now) {
      tokens =
          tokens
              .add(refillPerNano.multiply(BigInteger.valueOf(now - lastRefillNanos)))
              .min(capacity);
      lastRefillNanos = now;
      return tokens;
    }

    @Override
    public long getWaitNanos(long now) {
      BigInteger[] quotientAndRemainder =
          callCost.subtract(refillTokens(now)).max(ZERO).divideAndRemainder(refillPerNano);
      return quotientAndRemainder[0].longValueExact() + quotientAndRemainder[1].signum();
    }

    @Override
    public void consumeCall(long now) {
      tokens = refillTokens(now).subtract(callCost);
    }

    @Override
    public void refundCall(long now, long acquiredAtNanos) {
      tokens = refillTokens(now).add(callCost).min(capacity);
    }

    @Override
    public long getAvailableCalls(long now) {
      return refillTokens(now).divide(callCost).longValueExact();
    }

    @Override
    public double getUsedFraction(long now) {
      return 1 - refillTokens(now).doubleValue() / capacity.doubleValue();
    }
  }

  /** A list of the expiry time of each admitted call. */
  final class WindowModel implements RateLimitModel {
    private final long capacity;
    private final long periodNanos;
    private final boolean aligned;
    private final List<Long> expiryTimes = new ArrayList<>();

    WindowModel(long capacity, long periodNanos, boolean aligned) {
      this.capacity = capacity;
      this.periodNanos = periodNanos;
      this.aligned = aligned;
    }

    private Long getExpiryNanos(long acquiredAtNanos) {
      return aligned
          ? (acquiredAtNanos / periodNanos + 1) * periodNanos
          : acquiredAtNanos + periodNanos;
    }

    @Override
    public long getWaitNanos(long now) {
      return getAvailableCalls(now) > 0 ? 0 : expiryTimes.get(0) - now;
    }

    @Override
    public void consumeCall(long now) {
      expiryTimes.add(getExpiryNanos(now));
    }

    @Override
    public void refundCall(long now, long acquiredAtNanos) {
      expiryTimes.remove(getExpiryNanos(acquiredAtNanos));
    }

    @Override
    public long getAvailableCalls(long now) {
      expiryTimes.removeIf(expiry -> expiry <= now);
      return capacity - expiryTimes.size();
    }

    @Override
    public double getUsedFraction(long now) {
      return 1 - (double) getAvailableCalls(now) / capacity;
    }
  }
}
