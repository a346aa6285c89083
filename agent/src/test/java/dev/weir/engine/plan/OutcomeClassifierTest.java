package dev.weir.engine.plan;

import static dev.weir.testing.ManualClock.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.EngineFixture;
import dev.weir.engine.TestCall;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import java.util.Arrays;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests which responses and exceptions count as failures. */
class OutcomeClassifierTest extends EngineFixture {
  private static final String BREAKER = "breaker { consecutive-failures = 1, probes = 1 }";
  private static final String DATABASE = "jdbc = \"" + TestCall.DATABASE + "\"";

  private enum ProbeOutcome {
    HEALTHY,
    FAILED,
    IGNORED
  }

  private TestCall callUnderTest;
  private String ruleSettings;

  private void setTarget(TestCall testCall, String settings) {
    callUnderTest = testCall;
    ruleSettings = settings;
  }

  private void setInboundTarget(String failureSettings) {
    setTarget(TestCall.forInbound("/"), "inbound = \"/**\"\n" + failureSettings);
  }

  private void setOutboundTarget(String failureSettings) {
    setTarget(
        TestCall.forOutbound("http://partner.test/"),
        "outbound = partner.test\n" + failureSettings);
  }

  /**
   * Runs {@code body} as a breaker's only probe, and infers the outcome from the breaker's next
   * state.
   */
  private ProbeOutcome classifyProbe(Supplier<Object> body) {
    loadRules("");
    loadRules(
        "r { "
            + BREAKER
            + ", "
            + ruleSettings
            + " }\n"
            + formatRule("rejecting", "sell", "limit = 0/s"));
    runCallEndingWith(callUnderTest, new SQLException(new IOException()));
    assertThat(isCallAdmitted(callUnderTest)).as("a call while open").isFalse();
    advanceTime(SECOND);
    assertThat(runCallWithBody(callUnderTest, body)).isNull();
    if (!startCall(callUnderTest).isAdmitted()) {
      return ProbeOutcome.FAILED;
    }
    return isCallAdmitted(callUnderTest) ? ProbeOutcome.HEALTHY : ProbeOutcome.IGNORED;
  }

  private void assertOutcome(ProbeOutcome expected, Object... outcomes) {
    for (Object outcome : outcomes) {
      Object result = outcome instanceof Integer status ? StubResponse.of(status) : outcome;
      assertThat(classifyProbe(() -> result)).as("%s", outcome).isEqualTo(expected);
    }
  }

  private static Object[] createSqlExceptions(String... sqlStates) {
    return Arrays.stream(sqlStates).map(state -> new SQLException(state, state)).toArray();
  }

  @Test
  void inboundFailsOn5xxOrUncaughtThrowable() {
    setInboundTarget("");
    assertOutcome(
        ProbeOutcome.FAILED, 500, 503, new IllegalStateException(), new OutOfMemoryError());
    assertOutcome(ProbeOutcome.HEALTHY, 200, 302, 404, 429);
  }

  @Test
  void outboundFailsOn5xxIoErrorOrTimeout() {
    setOutboundTarget("");
    assertOutcome(
        ProbeOutcome.FAILED,
        500,
        new StubResponse(503, null, true),
        new IOException(),
        new SocketTimeoutException(),
        new CompletionException(new TimeoutException()));
    assertOutcome(ProbeOutcome.HEALTHY, 200, 404, 429, new StubResponse(500, null, true));
    assertOutcome(
        ProbeOutcome.IGNORED,
        new CompletionException(new CancellationException()),
        new InterruptedException(),
        new IllegalArgumentException());
  }

  @Test
  void statementFailsOnUnhealthyDatabaseButNotOnInvalidSql() {
    setTarget(TestCall.forStatement(TestCall.DATABASE), DATABASE);
    assertOutcome(ProbeOutcome.FAILED, createSqlExceptions("08006", "53300", "57014", "HYT00"));
    assertOutcome(ProbeOutcome.FAILED, new SQLTimeoutException());
    assertOutcome(ProbeOutcome.HEALTHY, createSqlExceptions("23505", "42601", "22001", "40001"));
  }

  @Test
  void connectFailsOnlyOnKnownOutage() {
    setTarget(TestCall.forConnect(), DATABASE + ", on = connect");
    assertOutcome(
        ProbeOutcome.FAILED, new SQLTransientConnectionException(), new SQLTimeoutException());
    assertOutcome(ProbeOutcome.HEALTHY, new SQLException("ORA-01017", "72000", 1017));
    assertOutcome(
        ProbeOutcome.IGNORED, new SQLException("unrecognized"), new IllegalStateException());
  }

  @Test
  void methodFailsOnAnyException() {
    setTarget(BUY, "method = app.Shop.buy");
    assertOutcome(
        ProbeOutcome.FAILED, new Exception(), new CompletionException(new IllegalStateException()));
    assertOutcome(ProbeOutcome.HEALTHY, "a value");
    assertOutcome(ProbeOutcome.IGNORED, new CancellationException(), new AssertionError());
  }

  @Test
  void statusesSettingOverridesOnlyStatuses() {
    setOutboundTarget("failure.statuses = [429, \"502-504\"]");
    assertOutcome(ProbeOutcome.FAILED, 429, 503, new IOException());
    assertOutcome(ProbeOutcome.HEALTHY, 500, 404);
  }

  @Test
  void exceptionsSettingOverridesOnlyExceptionsAndMatchesSubclassesAndCauses() {
    setInboundTarget("failure.exceptions = [java.io.IOException]");
    assertOutcome(
        ProbeOutcome.FAILED, 500, new FileNotFoundException(), new Exception(new IOException()));
    assertOutcome(ProbeOutcome.HEALTHY, new IllegalStateException());
  }

  @Test
  void matchingHeaderCountsAsFailure() {
    setOutboundTarget("failure.headers.X-Error = \"db-*\"");
    assertOutcome(ProbeOutcome.FAILED, new StubResponse(200, "db-down", false), 500);
    assertOutcome(ProbeOutcome.HEALTHY, new StubResponse(200, "typo", false));
  }

  @Test
  void ignoredProbeOutcomeReleasesSlotWithoutStateChange() {
    setOutboundTarget("failure.ignore = [501, java.io.FileNotFoundException]");
    assertOutcome(ProbeOutcome.IGNORED, 501, new FileNotFoundException());
    assertOutcome(ProbeOutcome.FAILED, 500, new IOException());
  }

  @Test
  void ignoresFailureAfterNestedRejection() {
    setInboundTarget("");
    assertThat(classifyProbe(() -> StubResponse.of(isCallAdmitted(SELL) ? 200 : 500)))
        .isEqualTo(ProbeOutcome.IGNORED);
    assertOutcome(ProbeOutcome.FAILED, 500);
  }

  @Test
  void ignoresRejectionPropagatedFromAnotherThread() {
    setInboundTarget("");
    Supplier<Object> wrappedRejection =
        () ->
            new Exception(
                RejectionExceptions.register(
                    new RejectedExecutionException(
                        startCallInBackground(SELL).awaitResult().rejection().getMessage())));
    assertThat(classifyProbe(wrappedRejection)).isEqualTo(ProbeOutcome.IGNORED);
  }

  @Test
  void failingHostDoesNotOpenBreakerOfAnotherHost() {
    loadRules("r { outbound = \"*.test\", " + BREAKER + " }");
    runCallEndingWith(TestCall.forOutbound("http://a.test/"), new IOException());
    assertThat(runAndGetRejection(TestCall.forOutbound("http://a.test/")).getMessage())
        .contains("a.test:80");
    assertThat(Stream.of("http://b.test/", "http://a.test:81/").map(TestCall::forOutbound))
        .allMatch(this::isCallAdmitted);
  }

  @ParameterizedTest
  @CsvSource({
    "'', 200, true",
    "'', 302, true",
    "'', 401, false",
    "'', 500, false",
    "failure.statuses = 401, 401, false",
    "failure.statuses = 401, 404, true"
  })
  void countFailuresRefundsPermitOnSuccess(String failureSettings, int status, boolean isRefunded) {
    loadRules(
        "r { inbound = \"/login\", limit { rate = 1/min, count = failures }\n"
            + failureSettings
            + " }");
    runCallEndingWith(TestCall.forInbound("/login"), StubResponse.of(status));
    assertThat(isCallAdmitted(TestCall.forInbound("/login"))).isEqualTo(isRefunded);
  }

  @Test
  void countFailuresHoldsPermitWhileCallIsInFlight() {
    loadRules(formatBuyRule("limit { rate = 1/min, count = failures }"));
    Decision inFlightCall = startCall(BUY);
    assertThat(isCallAdmitted(BUY)).isFalse();
    inFlightCall.end();
    assertThat(countAdmittedCalls(BUY, 10)).isEqualTo(10);
  }
}
