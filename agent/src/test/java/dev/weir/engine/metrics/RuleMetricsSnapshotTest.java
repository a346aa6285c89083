package dev.weir.engine.metrics;

import static dev.weir.testing.ManualClock.MILLI;
import static dev.weir.testing.ManualClock.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.BackgroundThread;
import dev.weir.engine.EngineFixture;
import dev.weir.engine.TestCall;
import dev.weir.guard.bulkhead.BulkheadGauges;
import dev.weir.guard.circuitbreaker.CircuitBreakerGauges;
import dev.weir.rule.EnforcementMode;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RuleMetricsSnapshotTest extends EngineFixture {
  private static final String ADMIN_SETTINGS = "admin.port = 0";

  private RuleMetricsSnapshot getSnapshot(String ruleName) {
    return engine.getMetricsSnapshots().stream()
        .filter(candidate -> candidate.rule.name.equals(ruleName))
        .findAny()
        .orElseThrow();
  }

  @Test
  void chainHasNoMetricsGuardWithoutAdmin() {
    loadRules(formatBuyRule("limit = 5/s"));

    assertThat(BUY.matchChain(engine.getRules()).bindings).hasSize(1);
    assertThat(BUY.matchChain(engine.getRules()).needsEndNotification()).isFalse();
    assertThat(engine.getMetricsSnapshots()).isEmpty();
  }

  @Test
  void countsEachCallOnceByOutcome() {
    loadRules(ADMIN_SETTINGS, formatBuyRule("limit = 6/day"));
    assertThat(getSnapshot("buying").hasMatched()).isFalse();

    countAdmittedCalls(BUY, 2);
    runCallEndingWith(BUY, new IOException());
    runCallEndingWith(BUY, new CancellationException());
    startCall(BUY).call().abandon();
    startCall(BUY);
    countAdmittedCalls(BUY, 3);

    RuleMetricsSnapshot snapshot = getSnapshot("buying");
    assertThat(
            new long[] {snapshot.successCount, snapshot.failureCount, snapshot.cancellationCount})
        .containsExactly(2, 1, 2);
    assertThat(snapshot.inFlightCount).isEqualTo(1);
    assertThat(snapshot.getRejectedCount("limit", EnforcementMode.ENFORCE)).isEqualTo(3);
    assertThat(snapshot.getRejectedCount(EnforcementMode.OBSERVE)).isZero();
    assertThat(snapshot.hasMatched()).isTrue();
  }

  @Test
  void callRejectedByAnotherRuleIsNotCountedAsAdmitted() {
    loadRules(
        ADMIN_SETTINGS,
        formatBuyRule("limit = 9/day") + formatRule("rejecting", "*", "concurrency = 0"));

    countAdmittedCalls(BUY, 4);

    assertThat(getSnapshot("buying").admittedCount).isZero();
    assertThat(getSnapshot("rejecting").getRejectedCount("concurrency", EnforcementMode.ENFORCE))
        .isEqualTo(4);
  }

  @Test
  void observedRuleCountsAllCallsAndObservedRejections() {
    loadRules(ADMIN_SETTINGS, formatBuyRule("limit = 2/day, mode = observe"));

    assertThat(countAdmittedCalls(BUY, 7)).isEqualTo(7);

    assertThat(getSnapshot("buying").successCount).isEqualTo(7);
    assertThat(getSnapshot("buying").getRejectedCount("limit", EnforcementMode.OBSERVE))
        .isEqualTo(5);
    assertThat(getSnapshot("buying").getRejectedCount(EnforcementMode.ENFORCE)).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"timeout = 1h", "retry = 2", "deadline = 1h", "fallback.value = null"})
  void countsCallsOfRuleWithoutAdmissionGuard(String guard) {
    loadRules(ADMIN_SETTINGS, formatBuyRule(guard));
    var pendingResult = new CompletableFuture<>();

    CompletableFuture<?> result = startAsync(BUY, () -> pendingResult);
    assertThat(getSnapshot("buying").inFlightCount).isEqualTo(1);
    pendingResult.complete("done");
    result.join();

    assertThat(getSnapshot("buying").successCount).isEqualTo(1);
    assertThat(getSnapshot("buying").inFlightCount).isZero();
  }

  @Test
  void nestedRejectionIsFailureInMetricsButNotForBreaker() {
    loadRules(
        ADMIN_SETTINGS,
        formatBuyRule("breaker.consecutive-failures = 1")
            + formatRule("rejecting", "sell", "limit = 0/s"));

    runCallWithBody(
        BUY, () -> new RejectedExecutionException(runAndGetRejection(SELL).getMessage()));

    assertThat(getSnapshot("buying").failureCount).isEqualTo(1);
    assertThat(getSnapshot("buying").gauges.get(CircuitBreakerGauges.CLOSED)).isEqualTo(1);
  }

  @Test
  void latencyExcludesPermitWait() {
    loadRules(ADMIN_SETTINGS, formatBuyRule("concurrency { max = 1, wait = 1h }"));
    Decision first = startCall(BUY);
    BackgroundThread<Decision> second = startCallInBackground(BUY);
    clock.advance(3 * SECOND);
    first.end();
    Decision inFlightCall = second.awaitResult();
    clock.advance(10 * MILLI);
    inFlightCall.end();

    assertThat(getSnapshot("buying").totalLatencySeconds).isEqualTo(3.01);
    assertThat(getSnapshot("buying").latencyBucketCounts)
        .containsExactly(0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0);
  }

  @Test
  void breakersAreCountedByState() {
    loadRules(ADMIN_SETTINGS, formatBuyRule("breaker { consecutive-failures = 1, per = arg.0 }"));
    countAdmittedCalls(TestCall.forMethod("buy", "healthy"), 1);
    for (String key : new String[] {"failing-1", "failing-2", "recovering"}) {
      runCallEndingWith(TestCall.forMethod("buy", key), new IOException());
    }
    clock.advance(SECOND);
    startCall(TestCall.forMethod("buy", "recovering"));

    var gauges = getSnapshot("buying").gauges;
    assertThat(
            List.of(
                CircuitBreakerGauges.CLOSED,
                CircuitBreakerGauges.OPEN,
                CircuitBreakerGauges.HALF_OPEN))
        .map(gauges::get)
        .containsExactly(1, 2, 1);
  }

  @Test
  void togglingAdminChangesNoRuleAndResetsNoGuard() {
    String rules =
        formatBuyRule("limit { rate = 3/day, algorithm = sliding-window }, concurrency = 5")
            + formatRule("selling", "sell", "breaker.consecutive-failures = 1");
    loadRules(rules);
    Decision callBeforeAdmin = startCall(BUY);
    runCallEndingWith(SELL, new IOException());

    assertThat(loadRules(ADMIN_SETTINGS, rules).changed).isEmpty();
    assertThat(getSnapshot("buying").inFlightCount).isEqualTo(1);
    callBeforeAdmin.end();
    Decision callDuringAdmin = startCall(BUY);
    assertThat(getSnapshot("buying").inFlightCount).isEqualTo(1);
    assertThat(isCallAdmitted(SELL)).isFalse();

    assertThat(loadRules(rules).changed).isEmpty();
    callDuringAdmin.end();
    assertThat(countAdmittedCalls(BUY, 5)).isEqualTo(1);
    assertThat(isCallAdmitted(SELL)).isFalse();
    assertThat(engine.getMetricsSnapshots()).isEmpty();
  }

  @Test
  void keepsCountsAcrossRuleChange() {
    loadRules(ADMIN_SETTINGS, formatBuyRule("limit = 9/day"));
    countAdmittedCalls(BUY, 2);
    Decision inFlightCall = startCall(BUY);

    loadRules(ADMIN_SETTINGS, formatBuyRule("concurrency = 4"));
    inFlightCall.end();

    assertThat(getSnapshot("buying").successCount).isEqualTo(3);
    assertThat(getSnapshot("buying").inFlightCount).isZero();
    assertThat(getSnapshot("buying").gauges.get(BulkheadGauges.LIMIT)).isEqualTo(4);
  }
}
