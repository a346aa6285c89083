package dev.weir.bench;

import com.google.common.util.concurrent.RateLimiter;

/** Guava's two limiters. */
final class GuavaPeer {
  private GuavaPeer() {}

  static GuardedCall createLimiter(Capacity capacity) {
    return GuardedCall.withLimiter(RateLimiter.create(capacity.getRate())::tryAcquire);
  }

  static GuardedCall createWarmUpLimiter(Capacity capacity) {
    return GuardedCall.withLimiter(
        RateLimiter.create(capacity.getRate(), Capacity.PERIOD)::tryAcquire);
  }
}
