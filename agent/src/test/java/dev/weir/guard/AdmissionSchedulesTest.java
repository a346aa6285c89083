package dev.weir.guard;

import static dev.weir.testing.ManualClock.MILLI;
import static dev.weir.testing.ManualClock.SECOND;
import static dev.weir.testing.ModelChecker.exploreInterleavings;
import static dev.weir.testing.ModelChecker.runConcurrently;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weir.guard.bulkhead.Bulkhead;
import dev.weir.guard.bulkhead.ConcurrencySpec;
import dev.weir.guard.bulkhead.StripedSemaphore;
import dev.weir.guard.bulkhead.adaptive.AdaptiveBulkhead;
import dev.weir.guard.circuitbreaker.CircuitBreaker;
import dev.weir.guard.circuitbreaker.CircuitBreakerSpec;
import dev.weir.guard.ratelimit.RateLimitSpec;
import dev.weir.guard.ratelimit.RateLimiter;
import dev.weir.testing.ManualClock;
import dev.weir.testing.TestRules;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each guard admits exactly the expected number of calls under every thread interleaving. */
class AdmissionSchedulesTest {

  /**
   * Returns how many of {@code callCount} calls on {@code stripe} are admitted. They are never
   * released.
   */
  private static int attemptCalls(Guard guard, int stripe, int callCount) {
    int admittedCount = 0;
    for (int i = 0; i < callCount; i++) {
      admittedCount += guard.tryAcquire(new Permit(stripe)) ? 1 : 0;
    }
    return admittedCount;
  }

  private static int attemptCallsConcurrently(Guard guard, int callsPerThread) {
    int[] admittedCounts = new int[2];
    runConcurrently(
        () -> admittedCounts[0] = attemptCalls(guard, 0, callsPerThread),
        () -> admittedCounts[1] = attemptCalls(guard, 1, callsPerThread));
    return admittedCounts[0] + admittedCounts[1];
  }

  private static void acquireAndRelease(Guard guard, int stripe) {
    Permit permit = new Permit(stripe);
    if (guard.tryAcquire(permit)) {
      guard.recordOutcome(permit, CallOutcome.SUCCESS);
      guard.release(permit);
    }
  }

  private static RateLimitSpec parseLimit(String settings) {
    return TestRules.parseMethodRule("limit { " + settings + " }")
        .listGuards(RateLimitSpec.class)
        .get(0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "token-bucket",
        "token-bucket, per = arg.0",
        "fixed-window, per = arg.0",
        "sliding-window"
      })
  void rateLimiterAdmitsExactlyItsCapacity(String algorithm) {
    RateLimitSpec spec = parseLimit("rate = 3/s, algorithm = " + algorithm);
    exploreInterleavings(() ->
        assertEquals(
            3, attemptCallsConcurrently(RateLimiter.of(spec, false, new ManualClock(), null), 2)));
  }

  /**
   * A reload preserves the used fraction, and so can leave a prefetching limiter with only a few
   * permits.
   */
  @Test
  void prefetchedPermitsAreReclaimedBeforeRejectionAndNeverExceedCapacity() {
    RateLimitSpec lowRateSpec = parseLimit("rate = 1/s");
    RateLimitSpec prefetchingSpec =
        parseLimit("rate = 1000/s, burst = " + 200 * StripeLayout.STRIPE_COUNT);
    exploreInterleavings(() -> {
      ManualClock clock = new ManualClock();
      RateLimiter exhaustedLimiter = RateLimiter.of(lowRateSpec, false, clock, null);
      assertEquals(1, attemptCalls(exhaustedLimiter, 0, 1));
      RateLimiter limiter = RateLimiter.of(prefetchingSpec, false, clock, exhaustedLimiter);
      clock.advance(5 * MILLI);
      assertEquals(5, attemptCallsConcurrently(limiter, 3));
    });
  }

  /** The first call of each thread prefetches a batch, which expires when the window ends. */
  @Test
  void fixedWindowChargesEachPrefetchedCallToOneWindow() {
    int capacity = 256 * StripeLayout.STRIPE_COUNT;
    RateLimitSpec spec = parseLimit("rate = " + capacity + "/100ms, algorithm = fixed-window");
    exploreInterleavings(() -> {
      ManualClock clock = new ManualClock();
      RateLimiter limiter = RateLimiter.of(spec, false, clock, null);
      runConcurrently(
          () -> attemptCalls(limiter, 0, 3),
          () -> {
            attemptCalls(limiter, 1, 1);
            clock.advance(100 * MILLI);
            attemptCalls(limiter, 1, 2);
          });
      long inSecondWindow = Math.round(limiter.getMeanUsedFraction(clock.getNanos()) * capacity);
      assertTrue(inSecondWindow >= 2 && inSecondWindow <= 5);
    });
  }

  @ParameterizedTest
  @ValueSource(strings = {"max = 2", "max = 2, per = arg.0", "max = auto, floor = 2, ceiling = 2"})
  void bulkheadNeitherLeaksNorCreatesPermits(String settings) {
    ConcurrencySpec spec =
        TestRules.parseMethodRule("concurrency { " + settings + " }")
            .listGuards(ConcurrencySpec.class)
            .getFirst();
    exploreInterleavings(() -> {
      Bulkhead bulkhead =
          spec.adaptive == null
              ? new Bulkhead(spec, null)
              : AdaptiveBulkhead.of(spec, false, new ManualClock(), () -> 1, null);
      int[] heldCounts = new int[2];
      runConcurrently(
          () -> {
            acquireAndRelease(bulkhead, 0);
            heldCounts[0] = attemptCalls(bulkhead, 0, 1);
          },
          () -> heldCounts[1] = attemptCalls(bulkhead, 1, 2));
      assertEquals(2, heldCounts[0] + heldCounts[1] + attemptCalls(bulkhead, 2, 2));
      assertEquals(2, bulkhead.getHeldPermitCount());
    });
  }

  /** Contention between the two threads opens the stripes, and lowering the maximum closes them. */
  @Test
  void cachedPermitsAreReleasedWhenStripesClose() {
    exploreInterleavings(() -> {
      StripedSemaphore semaphore = new StripedSemaphore();
      semaphore.setMaxPermits(1000);
      Runnable[] tasks = new Runnable[2];
      for (int i = 0; i < tasks.length; i++) {
        int stripe = i;
        tasks[i] =
            () -> {
              for (int call = 0; call < 2 && semaphore.tryAcquire(stripe); call++) {
                semaphore.release(stripe);
              }
              semaphore.setMaxPermits(2);
            };
      }
      runConcurrently(tasks);
      assertEquals(0, semaphore.getAcquiredCount());
    });
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", per = arg.0"})
  void circuitBreakerOpensOnceAndAdmitsOnlyProbes(String perSetting) {
    CircuitBreakerSpec spec =
        TestRules.parseMethodRule(
                "breaker { consecutive-failures = 1, probes = 3" + perSetting + " }")
            .listGuards(CircuitBreakerSpec.class)
            .getFirst();
    exploreInterleavings(() -> {
      ManualClock clock = new ManualClock();
      AtomicInteger transitionCount = new AtomicInteger();
      CircuitBreaker breaker =
          new CircuitBreaker(
              spec,
              clock,
              (before, after, description, cause) -> transitionCount.incrementAndGet(),
              null);
      Runnable failingCall =
          () -> {
            Permit permit = new Permit(0);
            if (breaker.tryAcquire(permit)) {
              breaker.recordOutcome(permit, CallOutcome.FAILURE);
            }
          };
      runConcurrently(failingCall, failingCall);
      assertEquals(1, transitionCount.get());
      clock.advance(SECOND);
      assertEquals(3, attemptCallsConcurrently(breaker, 2));
      assertEquals(2, transitionCount.get());
    });
  }
}
