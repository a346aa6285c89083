package dev.weir.engine.http;

import static dev.weir.testing.ManualClock.SECOND;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.EngineFixture;
import dev.weir.engine.TestCall;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.execution.Attempt;
import dev.weir.engine.execution.Execution;
import dev.weir.engine.execution.ExecutionResult;
import dev.weir.rule.StaticResponse;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.net.ConnectException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests operations that lack some capabilities. Each request gets a response with status 503. */
class HttpCapabilitiesTest extends EngineFixture {
  private static final TestCall.HttpCall REQUEST = TestCall.forOutbound("http://stock.test/items");
  private static final String RETRY = "retry { attempts = 3, backoff = 0 }";
  private static final AtomicInteger RULE_COUNTER = new AtomicInteger();

  /** Unique per test, since a warning is logged once per JVM. */
  private final String ruleName = "partial" + RULE_COUNTER.incrementAndGet();

  private final PrintStream standardError = System.err;
  private final ByteArrayOutputStream log = new ByteArrayOutputStream();
  private final List<Attempt> attempts = new ArrayList<>();

  private class AdmissionOnlyOperation extends HttpOperation {
    AdmissionOnlyOperation() {
      super(REQUEST);
    }

    @Override
    protected Object send(Attempt attempt, URI origin, ResponseRecorder recorder) {
      attempts.add(attempt);
      return 503;
    }

    @Override
    protected HttpResponseView toResponseView(Object status) {
      return StubResponse.of((Integer) status);
    }
  }

  private class AbortOperation extends AdmissionOnlyOperation implements AbortCapability {}

  private class ReplayOperation extends AdmissionOnlyOperation implements ReplayCapability {
    @Override
    public boolean isReplayable() {
      return true;
    }
  }

  private class FallbackOperation extends AdmissionOnlyOperation implements FallbackCapability {
    @Override
    public Object createResponse(StaticResponse response) {
      return response.status;
    }
  }

  @BeforeEach
  void captureStandardError() {
    System.setErr(new PrintStream(log, true, UTF_8));
  }

  @AfterEach
  void restoreStandardError() {
    System.setErr(standardError);
  }

  @Test
  void admissionNeedsNoCapability() {
    loadOutboundRule("limit = 1/day");

    assertThat(runOperation(new AdmissionOnlyOperation()).value).isEqualTo(503);
    assertThat(runOperation(new AdmissionOnlyOperation()).thrown)
        .isInstanceOf(ConnectException.class);
    assertThat(getWarnings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          timeout = 1h                            | time limit
          retry { attempts = 3, backoff = 0 }     | retry
          fallback { status = 203 }               | fallback
          fallback { last-good = 1h }             | fallback
          fallback { url = "http://backup.test" } | fallback
          """)
  void unsupportedGuardIsNotAppliedAndWarnsOnce(String settings, String guardName) {
    loadOutboundRule(settings);

    for (int i = 0; i < 2; i++) {
      assertThat(runOperation(new AdmissionOnlyOperation()).value).isEqualTo(503);
    }

    assertThat(attempts).map(attempt -> attempt.timeoutNanos).containsExactly(0L, 0L);
    assertThat(getWarnings()).singleElement().asString().contains("its " + guardName + " to calls");
  }

  @Test
  void enclosingDeadlineRequiresAbortCapability() {
    loadRules(formatRule(ruleName, "buy", "deadline = 1s"));

    startAsync(
            BUY,
            () -> {
              runOperation(new AbortOperation());
              assertThat(getWarnings()).isEmpty();
              runOperation(new AdmissionOnlyOperation());
              return CompletableFuture.completedFuture(null);
            })
        .join();

    assertThat(attempts).map(attempt -> attempt.timeoutNanos).containsExactly(SECOND, 0L);
    assertThat(getWarnings()).singleElement().asString().contains("its time limit");
  }

  @Test
  void replayCapabilityEnablesOnlyRetry() {
    loadOutboundRule(RETRY + ", timeout = 1h, fallback { status = 203 }");

    assertThat(runOperation(new ReplayOperation()).value).isEqualTo(503);
    assertThat(attempts).hasSize(3);
    assertThat(getWarnings()).hasSize(2).noneMatch(line -> line.contains("its retry"));
  }

  @Test
  void fallbackCapabilityEnablesOnlyStaticFallback() {
    loadOutboundRule(RETRY + ", fallback { status = 203 }");

    assertThat(runOperation(new FallbackOperation()).value).isEqualTo(203);
    assertThat(attempts).hasSize(1);
    assertThat(getWarnings()).singleElement().asString().contains("its retry");

    loadOutboundRule("fallback { last-good = 1h }");

    assertThat(runOperation(new FallbackOperation()).value).isEqualTo(503);
    assertThat(getWarnings()).last().asString().contains("its fallback");
  }

  private void loadOutboundRule(String settings) {
    loadRules("%s { outbound = \"stock.test\", %s }".formatted(ruleName, settings));
  }

  private ExecutionResult runOperation(HttpOperation operation) {
    return Execution.of(
            engine,
            REQUEST.matchChain(engine.getRules()),
            REQUEST.createAttributes(ThreadContext.current()))
        .run(operation);
  }

  private List<String> getWarnings() {
    return log.toString(UTF_8)
        .lines()
        .filter(line -> line.contains("rule '" + ruleName + "' does not apply"))
        .toList();
  }
}
