package dev.weir.engine.metrics;

import static dev.weir.testing.ManualClock.MINUTE;
import static dev.weir.testing.ManualClock.SECOND;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.EngineFixture;
import dev.weir.engine.TestCall;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RuleSummaryLoggerTest extends EngineFixture {
  private final PrintStream standardError = System.err;
  private final ByteArrayOutputStream log = new ByteArrayOutputStream();

  @BeforeEach
  void captureStandardError() {
    System.setErr(new PrintStream(log, true, UTF_8));
  }

  @AfterEach
  void restoreStandardError() {
    System.setErr(standardError);
  }

  /**
   * Returns the lines logged since the previous call. Other tests' engines may still log, under
   * other rule names.
   */
  private List<String> takeLogLines(String ruleName) {
    engine.flushLog();
    List<String> lines =
        log.toString(UTF_8)
            .lines()
            .filter(line -> line.contains("rule '" + ruleName + "'"))
            .toList();
    log.reset();
    return lines;
  }

  @Test
  void summarizesRejectionsWithoutKeysAndLogsWhenTheyStop() {
    loadRules(formatRule("noisy", "buy", "limit { rate = 1/day, per = arg.0 }"));
    TestCall call = TestCall.forMethod("buy", "secret-token");
    countAdmittedCalls(call, 2);
    assertThat(takeLogLines("noisy"))
        .singleElement()
        .asString()
        .contains("rejected 1 call:", "1/day");
    countAdmittedCalls(call, 5000);
    advanceTime(3 * SECOND);
    assertThat(takeLogLines("noisy"))
        .singleElement()
        .asString()
        .contains("rejected 5000 calls in 3s", "per arg.0")
        .doesNotContain("secret-token");
    assertThat(takeLogLines("noisy")).isEmpty();
    advanceTime(MINUTE);
    assertThat(takeLogLines("noisy")).singleElement().asString().contains("rejected no calls");
  }

  @Test
  void observeModeLogsOnlyCallsThatWouldExceedWait() {
    loadRules(formatRule("trial", "buy", "limit { rate = 1/min, wait = 3min }, mode = observe"));
    countAdmittedCalls(BUY, 4);
    assertThat(takeLogLines("trial")).isEmpty();
    countAdmittedCalls(BUY, 1);
    assertThat(takeLogLines("trial"))
        .singleElement()
        .asString()
        .contains("would have rejected 1 call");
  }

  @Test
  void logsOneLinePerBreakerStateChange() {
    loadRules(formatRule("flaky", "buy", "breaker { consecutive-failures = 1, probes = 1 }"));
    runCallEndingWith(BUY, new IOException());
    advanceTime(SECOND);
    countAdmittedCalls(BUY, 10);
    assertThat(takeLogLines("flaky"))
        .satisfiesExactly(
            line -> assertThat(line).contains("breaker opened", "1 failure in a row"),
            line -> assertThat(line).contains("breaker half-open"),
            line -> assertThat(line).contains("breaker closed"));
  }

  @Test
  void capsLogLinesForPerKeyBreakers() {
    loadRules(formatRule("many", "buy", "breaker { consecutive-failures = 1, per = arg.0 }"));
    for (int key = 0; key < 500; key++) {
      runCallEndingWith(TestCall.forMethod("buy", key), new IOException());
    }
    assertThat(takeLogLines("many")).hasSize(31).last().asString().contains("470 more breaker");
  }
}
