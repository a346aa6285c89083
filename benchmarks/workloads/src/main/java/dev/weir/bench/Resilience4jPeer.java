package dev.weir.bench;

import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Resilience4j through its permission methods, without decorators and without timing the call. */
final class Resilience4jPeer {
  /** Equivalent to {@code breaker = on}. */
  private static final CircuitBreakerConfig TIME_BASED_CONFIG =
      CircuitBreakerConfig.custom()
          .slidingWindow(10, 20, CircuitBreakerConfig.SlidingWindowType.TIME_BASED)
          .build();

  private Resilience4jPeer() {}

  static GuardedCall createLimiter(Capacity capacity) {
    return GuardedCall.withLimiter(buildRateLimiter(capacity)::acquirePermission);
  }

  static GuardedCall createBreaker() {
    return wrapWithBreaker(TIME_BASED_CONFIG, App::run);
  }

  /** Resilience4j's default breaker, which has no time window and evaluates the last 100 calls. */
  static GuardedCall createCountBasedBreaker() {
    return wrapWithBreaker(CircuitBreakerConfig.ofDefaults(), App::run);
  }

  static GuardedCall createAllGuards(Capacity capacity) {
    RateLimiter limiter = buildRateLimiter(capacity);
    Bulkhead bulkhead =
        Bulkhead.of(
            "bench",
            BulkheadConfig.custom().maxConcurrentCalls(capacity.getMaxConcurrency()).build());
    return wrapWithBreaker(
        TIME_BASED_CONFIG,
        work -> {
          BenchmarkChecks.requireAdmitted(
              limiter.acquirePermission() && bulkhead.tryAcquirePermission());
          try {
            return App.run(work);
          } finally {
            bulkhead.onComplete();
          }
        });
  }

  private static RateLimiter buildRateLimiter(Capacity capacity) {
    return RateLimiter.of(
        "bench",
        RateLimiterConfig.custom()
            .limitForPeriod(capacity.getRate())
            .limitRefreshPeriod(Capacity.PERIOD)
            .timeoutDuration(Duration.ZERO)
            .build());
  }

  private static GuardedCall wrapWithBreaker(CircuitBreakerConfig config, GuardedCall delegate) {
    CircuitBreaker breaker = CircuitBreaker.of("bench", config);
    return work -> {
      BenchmarkChecks.requireAdmitted(breaker.tryAcquirePermission());
      try {
        int result = delegate.call(work);
        breaker.onSuccess(0, TimeUnit.NANOSECONDS);
        return result;
      } catch (RuntimeException e) {
        breaker.onError(0, TimeUnit.NANOSECONDS, e);
        throw e;
      }
    };
  }
}
