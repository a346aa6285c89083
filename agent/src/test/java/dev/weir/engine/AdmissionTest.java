package dev.weir.engine;

import static dev.weir.testing.ManualClock.MINUTE;
import static dev.weir.testing.ManualClock.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.engine.admission.RateLimitStatus;
import dev.weir.engine.admission.Rejection;
import dev.weir.testing.ConcurrentRunner;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AdmissionTest extends EngineFixture {
  @ParameterizedTest
  @ValueSource(strings = {"limit = 0/s", "concurrency = 0", "breaker.force = open"})
  void callRejectedByOneRuleConsumesNoPermitOfAnother(String rejectingGuard) {
    loadRules(
        formatRule("all", "*", "limit = [3/min, 4/day], concurrency = 1, breaker = on")
            + formatBuyRule(rejectingGuard));
    assertThat(countAdmittedCalls(BUY, 50)).isZero();
    assertThat(countAdmittedCalls(SELL, 50)).isEqualTo(3);
  }

  @Test
  void everyLimitOfAListMustAdmit() {
    loadRules(formatBuyRule("limit = [2/s, 5/day]"));
    for (int expected : new int[] {2, 2, 1, 0}) {
      assertThat(countAdmittedCalls(BUY, 10)).isEqualTo(expected);
      advanceTime(SECOND);
    }
  }

  @Test
  void evaluatesBreakersThenLimitsThenConcurrency() {
    String rules = formatRule("a", "*", "concurrency = 0");
    assertRejectedBy(rules, "concurrency");
    rules += formatRule("b", "*", "limit = 0/s");
    assertRejectedBy(rules, "limit");
    assertRejectedBy(rules + formatRule("c", "*", "breaker.force = open"), "breaker");
  }

  private void assertRejectedBy(String rules, String guardName) {
    loadRules(rules);
    assertThat(runAndGetRejection(BUY).getGuardName()).isEqualTo(guardName);
  }

  @Test
  void rejectionKeepsItsDetailsAfterLaterCalls() {
    loadRules(formatBuyRule("limit = 1/min") + formatRule("selling", "sell", "concurrency = 1"));
    startCall(BUY);
    startCall(SELL);
    Rejection limitRejection = runAndGetRejection(BUY);
    assertThat(runAndGetRejection(SELL).getMessage()).contains("rule 'selling'", "1 of 1 running");
    assertThat(limitRejection.getMessage()).contains("rule 'buying'", "limit of 1/min");
    assertThat(limitRejection.getRetryAfterNanos()).isEqualTo(MINUTE);
  }

  @Test
  void rejectedCallsOfOneKeyDoNotConsumeGlobalLimit() throws Exception {
    loadRules(
        formatRule("all", "*", "limit = 10/min")
            + formatBuyRule("limit { rate = 2/min, per = arg.0 }"));
    assertThat(
            ConcurrentRunner.runAndSum(
                4, thread -> countAdmittedCalls(TestCall.forMethod("buy", "mallory"), 2000)))
        .isEqualTo(2);
    assertThat(countAdmittedCalls(SELL, 50)).isEqualTo(8);
  }

  @Test
  void countsConcurrentCallsUnderTwoRulesExactly() throws Exception {
    loadRules(
        formatRule("all", "*", "limit = 30000/s")
            + formatBuyRule("limit = 5000/day, breaker = on"));
    assertThat(ConcurrentRunner.runAndSum(4, thread -> countAdmittedCalls(BUY, 3000)))
        .isEqualTo(5000);
    assertThat(countAdmittedCalls(SELL, 26_000)).isEqualTo(25_000);
  }

  @Test
  void probeRejectedByLaterRuleReleasesItsSlot() {
    loadRules(
        formatRule("all", "*", "breaker { consecutive-failures = 1, probes = 1 }")
            + formatBuyRule("limit = 0/s"));
    runCallEndingWith(SELL, new IOException());
    advanceTime(SECOND);
    assertThat(runAndGetRejection(BUY).getGuardName()).isEqualTo("limit");
    assertThat(countAdmittedCalls(SELL, 5)).isEqualTo(5);
  }

  @Test
  void recursionDoesNotDeadlockOnItsOwnPermit() {
    loadRules(formatBuyRule("concurrency = 1, limit = 2/min"));
    assertThat(runCallWithBody(BUY, () -> assertThat(countAdmittedCalls(BUY, 5)).isEqualTo(5)))
        .isNull();
    assertThat(countAdmittedCalls(BUY, 5)).isOne();
  }

  @Test
  void endingCallTwiceReleasesOnePermit() {
    loadRules(formatBuyRule("concurrency = 2"));
    startCall(BUY);
    Decision decision = startCall(BUY);
    decision.end();
    decision.end();
    decision.call().abandon();
    startCall(BUY);
    assertThat(isCallAdmitted(BUY)).isFalse();
  }

  @Test
  void exceptionFromKeyExtractionLeaksNoPermit() {
    loadRules(formatBuyRule("limit { rate = 1/min, per = arg.0 }, concurrency = 1"));
    Object throwingArgument =
        new Object() {
          @Override
          public String toString() {
            throw new IllegalStateException();
          }
        };
    assertThatThrownBy(() -> isCallAdmitted(TestCall.forMethod("buy", throwingArgument)))
        .isInstanceOf(IllegalStateException.class);
    assertThat(countAdmittedCalls(BUY, 5)).isOne();
  }

  @Test
  void headersReportLimitWithMinimumRemainingPermits() {
    loadRules(
        """
        api {
          inbound = "/**"
          limit = [{ rate = 100/min, headers = true }, { rate = 2/min, headers = true }, 3/day]
        }
        """);
    TestCall request = TestCall.forInbound("/x");
    assertThat(toArray(startCall(request).rateLimitStatus())).containsExactly(2, 1, 30 * SECOND);
    startCall(request);
    assertThat(toArray(runAndGetRejection(request).getRateLimitStatus()))
        .containsExactly(2, 0, MINUTE);
  }

  private static long[] toArray(RateLimitStatus rateLimitStatus) {
    return new long[] {
      rateLimitStatus.limit, rateLimitStatus.remaining, rateLimitStatus.resetNanos
    };
  }

  @ParameterizedTest
  @ValueSource(strings = {"observe", "off"})
  void unenforcedRuleNeitherRejectsNorWaits(String mode) {
    String guards = "limit { rate = 1/min, wait = forever }, concurrency = 0";
    loadRules(formatBuyRule(guards + ", mode = " + mode));
    assertThat(countAdmittedCalls(BUY, 10)).isEqualTo(10);
    loadRules("mode = " + mode, formatBuyRule(guards + ", breaker.force = open, mode = enforce"));
    assertThat(countAdmittedCalls(BUY, 10)).isEqualTo(10);
  }

  @Test
  void observedRejectionStillConsumesEnforcedPermits() {
    loadRules(
        formatRule("all", "*", "limit = 0/s, mode = observe") + formatBuyRule("limit = 3/min"));
    assertThat(countAdmittedCalls(BUY, 10)).isEqualTo(3);
  }

  @Test
  void observeModeConsumesPermitsAndOffModeDoesNot() {
    for (String mode : new String[] {"observe", "off"}) {
      loadRules(formatBuyRule("limit = 5/min, mode = " + mode));
      countAdmittedCalls(BUY, 2);
    }
    loadRules(formatBuyRule("limit = 5/min"));
    assertThat(countAdmittedCalls(BUY, 10)).isEqualTo(3);
  }
}
