package dev.weir.bench;

import dev.failsafe.CircuitBreaker;
import dev.failsafe.RateLimiter;
import java.time.Duration;

/** Failsafe's policies used standalone, which costs less than its executor. */
final class FailsafePeer {
  private FailsafePeer() {}

  static GuardedCall createBurstyLimiter(Capacity capacity) {
    return GuardedCall.withLimiter(
        RateLimiter.burstyBuilder(capacity.getRate(), Capacity.PERIOD).build()::tryAcquirePermit);
  }

  static GuardedCall createSmoothLimiter(Capacity capacity) {
    return GuardedCall.withLimiter(
        RateLimiter.smoothBuilder(capacity.getRate(), Capacity.PERIOD).build()::tryAcquirePermit);
  }

  /** Equivalent to {@code breaker = on}: it opens when half of the calls in 10 s fail. */
  static GuardedCall createBreaker() {
    return wrapWithBreaker(
        CircuitBreaker.builder().withFailureRateThreshold(50, 20, Duration.ofSeconds(10)).build());
  }

  /** Failsafe's default breaker, which has no time window and opens on the first failure. */
  static GuardedCall createCountBasedBreaker() {
    return wrapWithBreaker(CircuitBreaker.ofDefaults());
  }

  private static GuardedCall wrapWithBreaker(CircuitBreaker<Object> breaker) {
    return work -> {
      BenchmarkChecks.requireAdmitted(breaker.tryAcquirePermit());
      try {
        int result = App.run(work);
        breaker.recordSuccess();
        return result;
      } catch (RuntimeException e) {
        breaker.recordFailure();
        throw e;
      }
    };
  }
}
