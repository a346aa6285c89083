package dev.weir.method;

import static dev.weir.harness.Awaits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.fixture.RemoteFuture;
import com.example.fixture.method.MethodShape;
import dev.weir.harness.Jdk;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests timeouts, deadlines, retries and fault injection on methods. */
abstract class MethodAttemptContract extends MethodContract {
  private static final String RETRY = "retry { attempts = 3, backoff = 1ms }\n";

  MethodAttemptContract(Jdk jdk, String... options) {
    super(jdk, options);
  }

  static String formatStockTarget(String method) {
    return "method = \"com.example.fixture.method.Stock." + method + "\"\n";
  }

  @ParameterizedTest
  @EnumSource
  void everyMethodShapeRunsOnceWithTimeoutAndRetry(MethodShape shape) throws Exception {
    loadMethodRule(shape, RETRY + "timeout = 1min, concurrency = 1");

    assertThat(tryCall(shape)).isTrue();
    assertThat(latch.getEntryCount()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hang", "hang-and-wrap"})
  void timeoutInterruptsMethodAndClearsInterruptFlag(String script) throws Exception {
    String ruleName = loadSingleRule(formatStockTarget("count") + "timeout = 30ms");

    assertThatThrownBy(() -> app.callStock("count", script))
        .isInstanceOf(CompletionException.class)
        .hasMessage("rule '" + ruleName + "' stopped the call at its timeout of 30ms")
        .hasCauseInstanceOf(TimeoutException.class);
  }

  @Test
  void methodThatReturnsAfterTimeoutDeliversItsValue() throws Exception {
    loadSingleRule(
        formatStockTarget("count") + RETRY + "timeout = 30ms, fallback.value = substitute");

    assertThat(app.callStock("count", "late")).isEqualTo("counted");
    assertThat(latch.getEntryCount()).isEqualTo(1);
  }

  @Test
  void methodThatThrowsAfterTimeoutDeliversItsException() throws Exception {
    loadSingleRule(formatStockTarget("count") + "timeout = 30ms");

    assertThatThrownBy(() -> app.callStock("count", "late-fail"))
        .isInstanceOf(IOException.class)
        .hasMessage("out of stock");
  }

  @ParameterizedTest
  @ValueSource(strings = {"countLater", "countOnThread"})
  void futureFailsAtTimeoutAndIsCancelled(String method) throws Exception {
    loadSingleRule(formatStockTarget(method) + "timeout = 100ms");
    int initialCancelledCount = app.getCancelledCount();

    assertThatThrownBy(app.callStockAsync(method, "hang")::join)
        .isInstanceOf(TimeoutException.class);
    waitUntil(() ->
        assertThat(app.getCancelledCount())
            .isEqualTo(initialCancelledCount + latch.getEntryCount()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"countLater", "countOnThread"})
  void cancellingFutureCancelsCallAndReleasesPermit(String method) throws Exception {
    loadSingleRule(formatStockTarget(method) + RETRY + "concurrency = 1");
    int initialCancelledCount = app.getCancelledCount();
    RemoteFuture pending = app.callStockAsync(method, "hang");

    pending.cancel();

    assertThat(app.getCancelledCount()).isEqualTo(initialCancelledCount + 1);
    assertThat(app.callStock(method, "ok")).isEqualTo("counted");
    assertThat(latch.getEntryCount()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"count", "countLater", "countOnThread"})
  void retriesFailureUntilSuccess(String method) throws Exception {
    loadSingleRule(formatStockTarget(method) + RETRY + "concurrency = 1");

    assertThat(app.callStock(method, "fail fail ok")).isEqualTo("counted");
    assertThat(latch.getEntryCount()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"count", "countLater", "countOnThread"})
  void lastAttemptExceptionReachesCallerUnchanged(String method) throws Exception {
    loadSingleRule(formatStockTarget(method) + RETRY);

    assertThatThrownBy(() -> app.callStock(method, "fail"))
        .isExactlyInstanceOf(IOException.class)
        .hasMessage("out of stock");
    assertThat(latch.getEntryCount()).isEqualTo(3);
  }

  @Test
  void asyncMethodThatThrowsSynchronouslyStillThrows() throws Exception {
    loadSingleRule(formatStockTarget("countLater") + "timeout = 1min");

    assertThatThrownBy(() -> app.callStockAsync("countLater", "throw")).hasMessage("no stock list");
  }

  @Test
  void retriesTimedOutAttempt() throws Exception {
    loadSingleRule(formatStockTarget("count") + RETRY + "timeout = 30ms");

    assertThat(app.callStock("count", "hang ok")).isEqualTo("counted");
    assertThat(latch.getEntryCount()).isEqualTo(2);
  }

  @Test
  void ignoredExceptionTriggersNeitherRetryNorFallback() throws Exception {
    loadSingleRule(
        formatStockTarget("count")
            + RETRY
            + "fallback.value = substitute, failure.ignore = java.io.IOException");

    assertThatThrownBy(() -> app.callStock("count", "fail")).hasMessage("out of stock");
    assertThat(latch.getEntryCount()).isEqualTo(1);
  }

  @Test
  void applicationInterruptTriggersNeitherRetryNorFallback() throws Exception {
    loadSingleRule(formatStockTarget("count") + RETRY + "fallback.value = substitute");

    assertThatThrownBy(() -> app.callStock("count", "interrupted"))
        .isInstanceOf(InterruptedException.class);
    assertThat(latch.getEntryCount()).isEqualTo(1);
  }

  @Test
  void outerRuleDoesNotRetryAfterInnerRuleExhaustsRetries() throws Exception {
    loadRulesText(
        "rules { inner { %s }, outer { %s } }"
            .formatted(
                formatStockTarget("count") + RETRY, formatStockTarget("countTwice") + RETRY));

    assertThatThrownBy(() -> app.callStock("countTwice", "fail")).hasMessage("out of stock");
    assertThat(latch.getEntryCount()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"count", "countLater"})
  void deadlineBoundsNestedHttpCalls(String method) throws Exception {
    loadSingleRule(formatStockTarget(method) + "deadline = 1s");

    assertThatThrownBy(() -> app.callStock(method, "call-silent-server"))
        .isInstanceOfAny(SocketTimeoutException.class, ConnectException.class)
        .hasMessageContaining("deadline of 1s");
  }

  @ParameterizedTest
  @ValueSource(strings = {"count", "countLater"})
  void injectedFaultFailsCallWithoutInvokingMethod(String method) throws Exception {
    String ruleName =
        loadSingleRule(
            formatStockTarget(method) + "fault { error = true, until = \"2999-01-01T00:00:00Z\" }");

    assertThatThrownBy(() -> app.callStock(method, "ok"))
        .hasMessage("rule '" + ruleName + "' failed the call by fault injection");
    assertThat(latch.getEntryCount()).isZero();
    assertThat(log.getText())
        .contains("fault injection is active on " + ruleName + " until 2999-01-01T00:00:00Z");
  }

  @Test
  void expiredFaultInjectionHasNoEffect() throws Exception {
    String ruleName =
        loadSingleRule(
            formatStockTarget("count")
                + "fault { error = true, until = \"2001-01-01T00:00:00Z\" }");

    assertThat(app.callStock("count", "ok")).isEqualTo("counted");
    assertThat(log.getText()).doesNotContain("fault injection is active on " + ruleName + " ");
  }
}
