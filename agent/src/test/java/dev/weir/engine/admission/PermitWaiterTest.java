package dev.weir.engine.admission;

import static dev.weir.testing.ManualClock.MILLI;
import static dev.weir.testing.ManualClock.MINUTE;
import static dev.weir.testing.ManualClock.SECOND;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.engine.BackgroundThread;
import dev.weir.engine.EngineFixture;
import dev.weir.engine.TestCall;
import dev.weir.testing.ConcurrentRunner;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PermitWaiterTest extends EngineFixture {
  private static final String SINGLE_PERMIT_BULKHEAD = "concurrency { max = 1, wait = forever }";

  private List<BackgroundThread<Decision>> enqueueBuyCalls(int callCount) {
    return Stream.generate(() -> startCallInBackground(BUY)).limit(callCount).toList();
  }

  /** Loads {@code rules}, and starts a call that acquires their only permit. */
  private Decision loadAndAcquirePermit(String rules) {
    loadRules(rules);
    return startCall(BUY);
  }

  private static void assertAdmitted(BackgroundThread<Decision> waiter) {
    assertThat(waiter.awaitResult().rejection()).isNull();
  }

  private static Object awaitResult(CompletableFuture<?> future) {
    return future.orTimeout(BackgroundThread.TIMEOUT_SECONDS, SECONDS).join();
  }

  @ParameterizedTest
  @ValueSource(strings = {"token-bucket", "leaky-bucket", "fixed-window", "sliding-window"})
  void limitAdmitsWaitersInOrderAndNotEarly(String algorithm) {
    loadAndAcquirePermit(
        formatBuyRule("limit { rate = 1/min, wait = 4min, algorithm = " + algorithm + " }"));
    for (BackgroundThread<Decision> waiter : enqueueBuyCalls(3)) {
      advanceTime(MINUTE - 1);
      assertThat(waiter.isWaiting()).isTrue();
      advanceTime(1);
      assertAdmitted(waiter);
    }
  }

  @Test
  void endingCallWakesWaitersInOrder() {
    Decision inFlightCall = loadAndAcquirePermit(formatBuyRule(SINGLE_PERMIT_BULKHEAD));
    for (BackgroundThread<Decision> waiter : enqueueBuyCalls(4)) {
      assertThat(waiter.isWaiting()).isTrue();
      inFlightCall.end();
      inFlightCall = waiter.awaitResult();
    }
    assertThat(inFlightCall.isAdmitted()).isTrue();
  }

  @Test
  void newCallDoesNotTakePermitOfParkedWaiter() {
    loadAndAcquirePermit(formatBuyRule("limit { rate = 1/min, wait = forever }"));
    BackgroundThread<Decision> first = startCallInBackground(BUY);
    clock.advance(MINUTE);
    BackgroundThread<Decision> second = startCallInBackground(BUY);
    assertThat(second.isWaiting()).isTrue();
    assertThat(first.isWaiting()).isFalse();
    advanceTime(MINUTE);
    assertAdmitted(second);
  }

  @Test
  void eachKeyHasItsOwnQueue() {
    loadRules(formatBuyRule("concurrency { max = 1, wait = forever, per = arg.0 }"));
    Decision inFlightCall = startCall(TestCall.forMethod("buy", "alice"));
    BackgroundThread<Decision> waiter = startCallInBackground(TestCall.forMethod("buy", "alice"));
    assertAdmitted(startCallInBackground(TestCall.forMethod("buy", "bob")));
    assertThat(waiter.isWaiting()).isTrue();
    inFlightCall.end();
    assertAdmitted(waiter);
  }

  @Test
  void waiterHoldsNoPermitAndAcquiresAllOrIsRejected() {
    Decision inFlightCall =
        loadAndAcquirePermit(
            formatRule("all", "*", "limit = 3/day") + formatBuyRule(SINGLE_PERMIT_BULKHEAD));
    BackgroundThread<Decision> waiter = startCallInBackground(BUY);
    assertThat(countAdmittedCalls(SELL, 5)).isEqualTo(2);
    inFlightCall.end();
    assertThat(waiter.awaitResult().rejection().getMessage()).contains("rule 'all'");
  }

  @Test
  void rejectsCallsBeyondMaxWaiting() {
    Decision inFlightCall =
        loadAndAcquirePermit(
            formatBuyRule("concurrency { max = 1, wait = forever, max-waiting = 2 }"));
    List<BackgroundThread<Decision>> queuedCalls = enqueueBuyCalls(3);
    assertThat(queuedCalls.get(2).awaitResult().rejection().getMessage())
        .contains("2 calls waiting already");
    inFlightCall.end();
    queuedCalls.get(0).awaitResult().end();
    assertAdmitted(queuedCalls.get(1));
  }

  @Test
  void rejectsImmediatelyWithRetryAfterIfDelayExceedsWait() {
    loadAndAcquirePermit(formatBuyRule("limit { rate = 1/min, wait = 150s }"));
    List<BackgroundThread<Decision>> queuedCalls = enqueueBuyCalls(3);
    assertThat(queuedCalls.get(2).awaitResult().rejection().getRetryAfterNanos())
        .isEqualTo(3 * MINUTE);
    advanceTime(MINUTE);
    assertAdmitted(queuedCalls.get(0));
    advanceTime(MINUTE);
    assertAdmitted(queuedCalls.get(1));
  }

  @Test
  void rejectsImmediatelyIfLaterLimitExceedsItsWait() {
    loadAndAcquirePermit(
        formatBuyRule("limit = [{ rate = 1/min, wait = 5min }, { rate = 1/day, wait = 5min }]"));
    assertThat(startCallInBackground(BUY).awaitResult().rejection().getMessage()).contains("1/day");
  }

  @ParameterizedTest
  @ValueSource(strings = {"limit { rate = 0/s", "concurrency { max = 0"})
  void zeroCapacityGuardRejectsWithoutWaiting(String guard) {
    loadRules(formatBuyRule(guard + ", wait = forever }"));
    assertThat(startCallInBackground(BUY).awaitResult().isAdmitted()).isFalse();
  }

  @Test
  void interruptRejectsWaiterKeepsFlagAndAdvancesQueue() {
    Decision inFlightCall = loadAndAcquirePermit(formatBuyRule(SINGLE_PERMIT_BULKHEAD));
    List<BackgroundThread<Decision>> queuedCalls = enqueueBuyCalls(2);
    queuedCalls.get(0).interrupt();
    assertThat(queuedCalls.get(0).awaitResult().rejection().getMessage()).contains("interrupted");
    assertThat(queuedCalls.get(0).awaitResult().interrupted()).isTrue();
    inFlightCall.end();
    assertAdmitted(queuedCalls.get(1));
  }

  @Test
  void timedOutWaitersAcquireNoPermits() {
    Decision inFlightCall =
        loadAndAcquirePermit(formatBuyRule("concurrency { max = 1, wait = 1min }"));
    List<BackgroundThread<Decision>> queuedCalls = enqueueBuyCalls(5);
    advanceTime(MINUTE);
    assertThat(queuedCalls)
        .allMatch(waiter -> waiter.awaitResult().rejection().getMessage().contains("no permit"));
    inFlightCall.end();
    assertAdmitted(startCallInBackground(BUY));
  }

  @Test
  void wokenWaiterQueuesAtNextBlockingGuard() {
    Decision inFlightCall =
        loadAndAcquirePermit(
            formatBuyRule("limit { rate = 1/min, wait = forever }, " + SINGLE_PERMIT_BULKHEAD));
    BackgroundThread<Decision> waiter = startCallInBackground(BUY);
    advanceTime(MINUTE);
    assertThat(waiter.isWaiting()).isTrue();
    inFlightCall.end();
    assertAdmitted(waiter);
  }

  @Test
  void twoLimitsAdmitWaitersInOrderAtSlowerRate() {
    loadAndAcquirePermit(
        formatBuyRule(
            "limit = [{ rate = 1/40s, wait = forever, algorithm = fixed-window },"
                + " { rate = 1/min, wait = forever }]"));
    for (BackgroundThread<Decision> waiter : enqueueBuyCalls(4)) {
      advanceTime(50 * SECOND);
      assertThat(waiter.isWaiting()).isTrue();
      advanceTime(10 * SECOND);
      assertAdmitted(waiter);
    }
  }

  @Test
  void concurrentWaitersAtTwoBulkheadsLoseNoWakeUp() throws Exception {
    loadRules(
        formatRule("all", "*", "concurrency { max = 2, wait = forever }")
            + formatBuyRule(SINGLE_PERMIT_BULKHEAD));
    assertThat(
            ConcurrentRunner.runAndSum(
                5, thread -> countAdmittedCalls(thread < 3 ? BUY : SELL, 2000)))
        .isEqualTo(10_000);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "concurrency { max = 3, wait = forever }",
        SINGLE_PERMIT_BULKHEAD + ", mode = off",
        SINGLE_PERMIT_BULKHEAD + ", mode = observe",
        "limit = 5/s",
        ""
      })
  void reloadThatAddsCapacityWakesEveryWaiter(String guards) {
    loadAndAcquirePermit(formatBuyRule(SINGLE_PERMIT_BULKHEAD));
    List<BackgroundThread<Decision>> queuedCalls = enqueueBuyCalls(2);
    loadRules(guards.isEmpty() ? "" : formatBuyRule(guards));
    queuedCalls.forEach(PermitWaiterTest::assertAdmitted);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0/s, wait = forever", "1/day", "1/day, wait = 1min"})
  void reloadThatMakesAdmissionImpossibleRejectsEveryWaiter(String rate) {
    loadAndAcquirePermit(formatBuyRule("limit { rate = 1/day, wait = forever }"));
    List<BackgroundThread<Decision>> queuedCalls = enqueueBuyCalls(2);
    loadRules(formatBuyRule("limit { rate = " + rate + " }"));
    assertThat(queuedCalls)
        .allMatch(waiter -> waiter.awaitResult().rejection().getGuardName().equals("limit"));
  }

  @Test
  void keepsQueuePositionWhenReloadRemovesAnotherRule() {
    String retainedRule = formatBuyRule("limit { rate = 1/min, wait = 70s }");
    loadAndAcquirePermit(formatRule("all", "*", "limit = 100/min") + retainedRule);
    BackgroundThread<Decision> waiter = startCallInBackground(BUY);
    loadRules(retainedRule);
    advanceTime(30 * SECOND);
    advanceTime(30 * SECOND);
    assertAdmitted(waiter);
  }

  @Test
  void asyncCallWaitsWithoutBlockingAndHoldsPermitUntilCompletion() {
    Decision inFlightCall = loadAndAcquirePermit(formatBuyRule(SINGLE_PERMIT_BULKHEAD));
    CompletableFuture<String> pendingResult = new CompletableFuture<>();
    CompletableFuture<Boolean> started = new CompletableFuture<>();
    CompletableFuture<?> future =
        startAsync(
            BUY,
            () -> {
              started.complete(true);
              return pendingResult;
            });
    BackgroundThread<Decision> nextWaiter = startCallInBackground(BUY);
    assertThat(started).isNotDone();
    inFlightCall.end();
    awaitResult(started);
    assertThat(nextWaiter.isWaiting()).isTrue();
    pendingResult.complete("done");
    assertThat(awaitResult(future)).isEqualTo("done");
    assertAdmitted(nextWaiter);
  }

  @Test
  void asyncWaiterIsAdmittedWhenLimitRefills() {
    loadAndAcquirePermit(formatBuyRule("limit { rate = 1/ms, wait = forever }"));
    CompletableFuture<?> future = startAsync(BUY, () -> completedFuture(clock.getNanos()));
    advanceTime(MILLI);
    assertThat(awaitResult(future)).isEqualTo(clock.getNanos());
  }

  @Test
  void asyncWaiterTimeoutFailsFuture() {
    loadAndAcquirePermit(formatBuyRule("concurrency { max = 1, wait = 1ms }"));
    CompletableFuture<?> future = startAsync(BUY, () -> completedFuture("made"));
    advanceTime(MILLI);
    assertThatThrownBy(() -> awaitResult(future))
        .hasCauseInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void cancelledAsyncWaiterIsNeverInvokedAndAdvancesQueue() {
    Decision inFlightCall = loadAndAcquirePermit(formatBuyRule(SINGLE_PERMIT_BULKHEAD));
    CompletableFuture<Boolean> invoked = new CompletableFuture<>();
    CompletableFuture<?> cancelled = startAsync(BUY, () -> completedFuture(invoked.complete(true)));
    BackgroundThread<Decision> nextWaiter = startCallInBackground(BUY);
    cancelled.cancel(true);
    inFlightCall.end();
    assertAdmitted(nextWaiter);
    assertThat(invoked).isNotDone();
  }
}
