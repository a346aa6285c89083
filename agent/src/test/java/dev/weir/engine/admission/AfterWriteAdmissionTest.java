package dev.weir.engine.admission;

import static dev.weir.testing.ManualClock.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.EngineFixture;
import dev.weir.engine.TestCall;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.context.TransactionState;
import dev.weir.engine.http.InboundAdmission;
import dev.weir.engine.jdbc.JdbcTransactionState;
import dev.weir.rule.EnforcementMode;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AfterWriteAdmissionTest extends EngineFixture {
  private static final TestCall STATEMENT = TestCall.forStatement(TestCall.DATABASE);

  private static String formatJdbcRule(String name, String guards) {
    return name + " { jdbc = \"*\", " + guards + " }\n";
  }

  private <T> T callAfterWrite(Supplier<T> body) {
    InboundAdmission admission =
        new InboundAdmission(ThreadContext.current(), TestCall.forInbound("/orders"));
    admission.enter(engine.getRules(), true);
    try {
      ThreadContext.current().recordUntrackedWrite();
      return body.get();
    } finally {
      admission.exit();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "limit = 1/day",
        "limit { rate = 1/day, per = host }",
        "limit { rate = 1/day, wait = 1s }",
        "concurrency = 1",
        "concurrency { max = 1, per = host }",
        "concurrency { max = auto, ceiling = 1 }"
      })
  void admitsOnlyTheRequestThatHasWritten(String guards) {
    loadRules(formatJdbcRule("orders", guards));
    startCall(STATEMENT);

    assertThat(callAfterWrite(() -> countAdmittedCalls(STATEMENT, 3))).isEqualTo(3);
    assertThat(isCallAdmitted(STATEMENT)).isFalse();
  }

  @Test
  void countsExemptCallAsInFlight() {
    loadRules(formatJdbcRule("orders", "concurrency { max = 1, per = host }"));
    Decision first = startCall(STATEMENT);
    Decision exempt = callAfterWrite(() -> startCall(STATEMENT));

    first.end();
    assertThat(isCallAdmitted(STATEMENT)).isFalse();
    exempt.end();
    assertThat(isCallAdmitted(STATEMENT)).isTrue();
  }

  @Test
  void consumesRemainingTokensWithoutDeficit() {
    loadRules(formatJdbcRule("orders", "limit { rate = 2/2s, count = calls }"));

    assertThat(callAfterWrite(() -> countAdmittedCalls(STATEMENT, 100))).isEqualTo(100);

    assertThat(isCallAdmitted(STATEMENT)).isFalse();
    clock.advance(SECOND);
    assertThat(countAdmittedCalls(STATEMENT, 2)).isOne();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"limit = 0/s", "breaker.force = open", "limit = 1/day, after-write = enforce"})
  void stillRejectsWhenGuardAllowsNoExemption(String guards) {
    loadRules(formatJdbcRule("bypassed", "limit = 1/day") + formatJdbcRule("strict", guards));
    isCallAdmitted(STATEMENT);

    assertThat(callAfterWrite(() -> runAndGetRejection(STATEMENT)).getMessage())
        .contains("'strict'");
  }

  @Test
  void observedLimitDoesNotReportExemptCall() {
    loadRules("admin.port = 0", formatJdbcRule("orders", "limit = 1/day, mode = observe"));

    callAfterWrite(() -> countAdmittedCalls(STATEMENT, 3));
    countAdmittedCalls(STATEMENT, 1);

    assertThat(engine.getMetricsSnapshots().getFirst().getRejectedCount(EnforcementMode.OBSERVE))
        .isOne();
  }

  @Test
  void transactionThatHasWrittenPassesConcurrencyButNotLimit() {
    loadRules(formatJdbcRule("orders", "concurrency = 1, limit = 3/day"));
    startCall(STATEMENT);
    TransactionState transaction = new JdbcTransactionState();
    transaction.recordStatement(ThreadContext.current(), true, false);
    try {
      assertThat(countAdmittedCalls(STATEMENT, 5)).isEqualTo(2);
    } finally {
      transaction.recordRollback(ThreadContext.current());
    }
  }
}
