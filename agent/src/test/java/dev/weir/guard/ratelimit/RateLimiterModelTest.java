package dev.weir.guard.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weir.guard.GuardClient;
import dev.weir.guard.Permit;
import dev.weir.guard.ratelimit.RateLimitSpec.Algorithm;
import dev.weir.rule.Rate;
import dev.weir.rule.text.TextFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RateLimiterModelTest extends RateLimiterFixture {
  private static final List<String> RATES =
      List.of(
          "1/s",
          "3/s",
          "0.5/s",
          "7/min, cost = 2",
          "97/11ms",
          "100/day, cost = 7",
          "7/3650day",
          "999999937/3650day, cost = 99999989",
          "1000000000/s, cost = 33333333");

  private record AcquiredPermit(Permit permit, long atNanos) {}

  private final Random random = new Random(1);
  private final List<AcquiredPermit> acquiredPermits = new ArrayList<>();
  private RateLimitModel model;

  private void resetLimiterAndModel(String settings) {
    limiter = null;
    loadLimiter(settings);
    model = RateLimitModel.of(limiter.spec);
    acquiredPermits.clear();
  }

  private static String formatSettings(Algorithm algorithm, String rate, boolean keyed) {
    return "algorithm = "
        + TextFormat.formatEnum(algorithm)
        + ", rate = "
        + rate
        + (keyed ? ", per = arg.0" : "");
  }

  /**
   * Performs random calls, refunds, short delays and idle periods, staying within the clock's
   * range.
   */
  private void runRandomOperations(String settings, int stepCount) {
    resetLimiterAndModel(settings);
    Rate rate = limiter.spec.quotas.get(0).rate;
    long intervalNanos = Math.max(1, rate.periodNanos / rate.permits * limiter.spec.cost);
    long endNanos = clock.getNanos() + 2 * Rate.MAX_NANOS;
    for (int i = 0; i < stepCount && clock.getNanos() < endNanos; i++) {
      int action = random.nextInt(200);
      if (action == 0) {
        clock.advance(random.nextLong(2 * rate.periodNanos));
      } else if (action < 20) {
        clock.advance(random.nextLong(2 * intervalNanos));
      } else if (action < 35) {
        clock.advance(Math.max(0, model.getWaitNanos(clock.getNanos()) - random.nextInt(2)));
      } else if (action < 45 && !acquiredPermits.isEmpty()) {
        AcquiredPermit call =
            acquiredPermits.remove(
                acquiredPermits.size() - 1 - random.nextInt(Math.min(5, acquiredPermits.size())));
        limiter.refundPermit(call.permit);
        model.refundCall(clock.getNanos(), call.atNanos);
      } else {
        assertSameDecision(settings + ", step " + i);
      }
    }
  }

  private void assertSameDecision(String description) {
    long now = clock.getNanos();
    long waitNanos = model.getWaitNanos(now);
    assertEquals(waitNanos, alice.estimateWaitNanos(1), description);
    Permit permit = alice.createPermit();
    assertEquals(waitNanos == 0, limiter.tryAcquire(permit), description);
    if (waitNanos == 0) {
      model.consumeCall(now);
      acquiredPermits.add(new AcquiredPermit(permit, now));
    } else {
      assertEquals(waitNanos, permit.retryAfterNanos, description);
    }
  }

  @ParameterizedTest
  @EnumSource
  void matchesReferenceModelToTheNanosecond(Algorithm algorithm) {
    long startNanos = clock.getNanos();
    for (String rate : RATES) {
      for (boolean keyed : new boolean[] {false, true}) {
        runRandomOperations(formatSettings(algorithm, rate, keyed), 3000);
        // Rewind, since the simulated decades would overflow the clock. The next run has a new
        // limiter.
        clock.advance(startNanos - clock.getNanos());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "rate = 1000000000/s, burst = 3",
        "rate = 1000000000/ms, burst = 150",
        "rate = 999999937/s, burst = 10, cost = 3",
        "rate = 1000000000/s, algorithm = leaky-bucket",
        "rate = 3/s, burst = 1",
        "rate = 3/s, burst = 40, cost = 7"
      })
  void bucketOfAnySizeMatchesReferenceModel(String settings) {
    runRandomOperations(settings, 5000);
  }

  @ParameterizedTest
  @EnumSource
  void reloadPreservesUsedFraction(Algorithm oldAlgorithm) {
    for (Algorithm newAlgorithm : Algorithm.values()) {
      for (int run = 0; run < 10; run++) {
        boolean keyed = run % 2 == 0;
        runRandomOperations(
            formatSettings(oldAlgorithm, (1 + random.nextInt(100)) + "/min", keyed),
            random.nextInt(120));
        double usedFraction = model.getUsedFraction(clock.getNanos());
        loadLimiter(formatSettings(newAlgorithm, (1 + random.nextInt(300)) + "/7s", keyed));
        long burst = RateLimitModel.of(limiter.spec).getAvailableCalls(clock.getNanos());
        assertThat((double) alice.callUntilRejected())
            .as("%s with used fraction %s, to %s", oldAlgorithm, usedFraction, newAlgorithm)
            .isCloseTo((1 - usedFraction) * burst, within(1.0));
      }
    }
  }

  @Test
  void largeSlidingWindowNeverOverAdmitsAndLagsAtMostOnePercentOfPeriod() {
    resetLimiterAndModel("algorithm = sliding-window, rate = 250/s");
    long periodNanos = limiter.spec.quotas.get(0).rate.periodNanos;
    RateLimitModel delayedModel =
        new RateLimitModel.WindowModel(250, periodNanos + periodNanos / 100, false);
    int rejectionCount = 0;
    for (int i = 0; i < 30_000; i++) {
      clock.advance(random.nextLong(random.nextInt(1000) == 0 ? periodNanos : periodNanos / 200));
      long now = clock.getNanos();
      if (alice.tryCall()) {
        assertThat(model.getAvailableCalls(now)).isPositive();
        model.consumeCall(now);
        delayedModel.consumeCall(now);
      } else {
        assertThat(delayedModel.getAvailableCalls(now)).isNotPositive();
        rejectionCount++;
      }
    }
    assertThat(rejectionCount).isPositive();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"20000/s", "1000000000/s, burst = 30011", "77777/3s, burst = 90000, cost = 3"})
  void prefetchingNeverOverAdmitsAndUnderAdmitsAtMostOnePercentOfBurst(String rate) {
    resetLimiterAndModel("rate = " + rate);
    assertThat(StripedPermitCache.getBatchSize(limiter.getRateParameters(0))).isPositive();
    long burst = model.getAvailableCalls(clock.getNanos());
    long refillNanos = limiter.getRateParameters(0).refillNanos;
    int rejectionCount = 0;
    for (int round = 0; round < 200; round++) {
      clock.advance(random.nextLong(round % 25 == 0 ? 3 * refillNanos : refillNanos / 30));
      long now = clock.getNanos();
      GuardClient threadClient = new GuardClient(() -> limiter, "alice", random.nextInt(64));
      int attemptedCount = random.nextInt((int) burst / (round % 25 < 5 ? 100 : 4));
      int admittedCount = threadClient.attemptCalls(attemptedCount);
      assertThat((long) admittedCount).isLessThanOrEqualTo(model.getAvailableCalls(now));
      for (int i = 0; i < admittedCount; i++) {
        model.consumeCall(now);
      }
      if (admittedCount < attemptedCount) {
        assertThat(model.getAvailableCalls(now)).isLessThanOrEqualTo(burst / 100);
        rejectionCount++;
      }
    }
    assertThat(rejectionCount).isPositive();
  }

  @Test
  void prefetchingFixedWindowMatchesReferenceModel() {
    resetLimiterAndModel("algorithm = fixed-window, rate = 20000/s");
    assertThat(StripedPermitCache.getBatchSize(limiter.getRateParameters(0))).isPositive();
    int rejectionCount = 0;
    for (int round = 0; round < 600; round++) {
      clock.advance(random.nextLong(limiter.getRateParameters(0).periodNanos / 8));
      long now = clock.getNanos();
      if (!acquiredPermits.isEmpty()) {
        AcquiredPermit call = acquiredPermits.remove(0);
        limiter.refundPermit(call.permit);
        model.refundCall(now, call.atNanos);
      }
      GuardClient threadClient = new GuardClient(() -> limiter, "alice", random.nextInt(64));
      int attemptedCount = random.nextInt(3000);
      long expected = Math.min(attemptedCount, model.getAvailableCalls(now));
      assertThat(threadClient.attemptCalls(attemptedCount)).isEqualTo(expected);
      for (int i = 0; i < expected; i++) {
        model.consumeCall(now);
      }
      if (model.getAvailableCalls(now) == 0) {
        rejectionCount++;
      } else {
        acquiredPermits.add(new AcquiredPermit(threadClient.assertAdmitted(), now));
        model.consumeCall(now);
      }
    }
    assertThat(rejectionCount).isPositive();
  }

  @Test
  void batchesOfIdleThreadsAreReclaimedWithoutClockAdvance() {
    loadLimiter("rate = 20000/s");
    for (int stripe = 0; stripe < 64; stripe++) {
      GuardClient threadClient = new GuardClient(() -> limiter, "alice", stripe);
      limiter.refundPermit(threadClient.assertAdmitted());
      threadClient.assertAdmitted();
    }
    assertThat(alice.callUntilRejected()).isEqualTo(20_000 - 64);
  }

  @Test
  void prefetchedCallsAreChargedOnReload() {
    loadLimiter("rate = 20000/s");
    alice.attemptCalls(20);
    loadLimiter("rate = 20000/s, algorithm = fixed-window");
    assertThat(alice.callUntilRejected()).isEqualTo(20_000 - 20);
  }
}
