package dev.weir.redis;

import static dev.weir.testing.ManualClock.MILLI;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.guard.GuardClient;
import dev.weir.guard.Permit;
import dev.weir.guard.ratelimit.RateLimitSpec;
import dev.weir.guard.ratelimit.RateLimiter;
import dev.weir.guard.ratelimit.distributed.DistributedRateLimiter;
import dev.weir.rule.Rule;
import dev.weir.testing.ManualClock;
import dev.weir.testing.TestRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the Lua script with the local limiters, call by call. */
class RateLimitScriptTest extends RedisFixture {
  private static final int STEP_COUNT = 600;

  private final ManualClock clock = new ManualClock();
  private final Random random = new Random(5);

  private static Rule parseLimitRule(String settings) {
    return TestRules.parseMethodRule("limit { " + settings + " }");
  }

  private RateLimiter createLocalLimiter(Rule rule, boolean observed) {
    return RateLimiter.of(rule.listGuards(RateLimitSpec.class).get(0), observed, clock, null);
  }

  private void advanceClockRandomly() {
    int maxMillis = random.nextInt(40) == 0 ? 9000 : random.nextBoolean() ? 1 : 150;
    clock.advance(random.nextInt(maxMillis) * MILLI);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "rate = 7/s, burst = 3",
        "rate = 21/s, cost = 4",
        "rate = 7/s, algorithm = leaky-bucket",
        "rate = 7/s, algorithm = fixed-window",
        "rate = 7/s, algorithm = sliding-window",
        "rate = 130/30s, algorithm = sliding-window",
        "rate = 7/s, warm-up = 3s",
        "rate = 7/s, warm-up = 3s, algorithm = leaky-bucket"
      })
  void matchesLocalLimiterDecisionsAndRefunds(String settings) {
    Rule rule = parseLimitRule(settings);
    try (ManualClockRedisStore store = new ManualClockRedisStore(redis, clock)) {
      RateLimiter localLimiter = createLocalLimiter(rule, false);
      RateLimiter distributedLimiter = store.createLimiter(rule, false, null);
      List<Permit[]> heldPermits = new ArrayList<>();
      int rejectionCount = 0;
      for (int step = 0; step < STEP_COUNT; step++) {
        advanceClockRandomly();
        Permit[] pair = {new Permit(0), new Permit(0)};
        boolean admitted = localLimiter.tryAcquire(pair[0]);
        assertThat(GuardClient.acquire(distributedLimiter, pair[1]))
            .as("step %d", step)
            .isEqualTo(admitted);
        if (admitted) {
          heldPermits.add(pair);
        } else {
          rejectionCount++;
        }
        // During warm-up, the wait shrinks while a rejection is cached.
        if (!admitted && rule.listGuards(RateLimitSpec.class).get(0).warmUpNanos == 0) {
          assertThat(pair[1].retryAfterNanos - pair[0].retryAfterNanos).isBetween(-9000L, 9000L);
        }
        if (random.nextInt(10) == 0 && !heldPermits.isEmpty()) {
          Permit[] latestPair = heldPermits.remove(heldPermits.size() - 1);
          localLimiter.refundPermit(latestPair[0]);
          distributedLimiter.refundPermit(latestPair[1]);
          heldPermits.clear();
        }
      }
      assertThat(rejectionCount).isBetween(10, STEP_COUNT - 10);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"token-bucket", "leaky-bucket", "fixed-window", "sliding-window"})
  void observeModeCountsCallsThatWouldExceedMaxWait(String algorithm) throws Exception {
    Rule rule = parseLimitRule("rate = 5/s, wait = 400ms, algorithm = " + algorithm);
    try (ManualClockRedisStore store = new ManualClockRedisStore(redis, clock)) {
      RateLimiter localLimiter = createLocalLimiter(rule, true);
      DistributedRateLimiter distributedLimiter = store.createLimiter(rule, true, null);
      AtomicInteger rejectionCount = new AtomicInteger();
      distributedLimiter.setLateRejectionListener(permit -> rejectionCount.incrementAndGet());
      int expected = 0;
      for (int step = 0; step < STEP_COUNT; step++) {
        advanceClockRandomly();
        expected += localLimiter.tryAcquire(new Permit(0)) ? 0 : 1;
        if (!distributedLimiter.tryAcquire(new Permit(0))) {
          rejectionCount.incrementAndGet();
        }
        store.awaitResponses();
        assertThat(rejectionCount).as("step %d", step).hasValue(expected);
      }
      assertThat(expected).isPositive();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"token-bucket", "fixed-window", "sliding-window"})
  void alternatingRuleVersionsLoseNoUsageToRounding(String algorithm) {
    try (ManualClockRedisStore store = new ManualClockRedisStore(redis, clock)) {
      RateLimiter smallLimiter =
          store.createLimiter(parseLimitRule("rate = 4/h, algorithm = " + algorithm), false, null);
      RateLimiter largeLimiter =
          store.createLimiter(
              parseLimitRule("rate = 100/h, algorithm = " + algorithm), false, null);
      double usedFraction = 0;
      for (int iteration = 0; iteration < 100; iteration++) {
        usedFraction += GuardClient.acquire(largeLimiter, new Permit(0)) ? 0.01 : 0;
        usedFraction += GuardClient.acquire(smallLimiter, new Permit(0)) ? 0.25 : 0;
        clock.advance(101 * MILLI);
      }
      assertThat(usedFraction).isBetween(0.989, 1.001);
    }
  }

  @Test
  void leaseExpires100MillisAfterRequest() {
    Rule rule = parseLimitRule("rate = 36000000/h, algorithm = sliding-window");
    try (ManualClockRedisStore store = new ManualClockRedisStore(redis, clock)) {
      RateLimiter distributedLimiter = store.createLimiter(rule, false, null);
      new GuardClient(() -> distributedLimiter, "alice", 0).attemptCalls(100);
      clock.advance(100 * MILLI - 1000);
      assertThat(distributedLimiter.tryAcquire(new Permit(0))).as("from the lease").isTrue();
      clock.advance(1000);
      Permit latePermit = new Permit(0);
      assertThat(distributedLimiter.tryAcquire(latePermit)).isFalse();
      assertThat(latePermit.pendingAcquire).isNotNull();
    }
  }

  @Test
  void totalLeasedCallsDoNotExceed100MillisOfRefill() {
    Rule rule = parseLimitRule("rate = 1000/s, burst = 1000000");
    List<RateLimiter> limiters = new ArrayList<>();
    try (ManualClockRedisStore store = new ManualClockRedisStore(redis, clock)) {
      for (int jvm = 0; jvm < 6; jvm++) {
        RateLimiter distributedLimiter =
            store.switchToNewInstance().createLimiter(rule, false, null);
        limiters.add(distributedLimiter);
        new GuardClient(() -> distributedLimiter, "alice", 0).attemptCalls(300 + jvm);
      }
      int leasedCount = 0;
      for (RateLimiter distributedLimiter : limiters) {
        // Each call is tried without waiting for Redis, so only a lease can admit it.
        while (distributedLimiter.tryAcquire(new Permit(0))) {
          leasedCount++;
        }
      }
      assertThat(leasedCount).isBetween(1, 100);
    }
  }
}
