package dev.weir.engine.execution;

import static dev.weir.testing.ManualClock.MILLI;
import static dev.weir.testing.ManualClock.MINUTE;
import static dev.weir.testing.ManualClock.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.EngineFixture;
import dev.weir.engine.TestCall;
import dev.weir.engine.context.ThreadContext;
import dev.weir.rule.FallbackSpec;
import dev.weir.rule.RetrySpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** Tests the decisions that are the same for every kind of call. */
class ExecutionTest extends EngineFixture {
  private static final TestCall STOCK = TestCall.forOutbound("http://stock.test/items");
  private static final String RETRY = "retry { attempts = 3, backoff = 0 }";
  private static final CallBody FAILING_BODY =
      attempt -> {
        throw new IOException("down");
      };

  private interface CallBody {
    Object run(Attempt attempt) throws Exception;
  }

  private final List<Attempt> attempts = new ArrayList<>();

  /** Runs a call whose fallback returns the name of the rule that supplied it. */
  private ExecutionResult runCall(TestCall testCall, CallBody body) {
    GuardedOperation operation =
        new GuardedOperation() {
          @Override
          protected Object run(Attempt attempt) throws Exception {
            attempts.add(attempt);
            return body.run(attempt);
          }

          @Override
          protected Throwable createRejectionException(String message) {
            return new RejectedExecutionException(message);
          }

          @Override
          protected Throwable createTimeoutException(String message, Throwable thrown) {
            return new TimeoutException(message);
          }

          @Override
          protected Throwable createInjectedException(String message) {
            return new IOException(message);
          }

          @Override
          protected boolean isRetryable(
              RetrySpec retry, ExecutionResult result, boolean hasFailed) {
            return hasFailed;
          }

          @Override
          protected boolean canFallBack(FallbackSpec fallback, ExecutionResult result) {
            return true;
          }

          @Override
          protected Object invokeFallback(FallbackSpec fallback, String ruleName, Attempt attempt) {
            return ruleName;
          }
        };
    return Execution.of(
            engine,
            testCall.matchChain(engine.getRules()),
            testCall.createAttributes(ThreadContext.current()))
        .run(operation);
  }

  private int countAttempts(int callCount) {
    attempts.clear();
    for (int i = 0; i < callCount; i++) {
      runCall(BUY, FAILING_BODY);
    }
    return attempts.size();
  }

  /**
   * Calls a dependency that times out, {@code elapsedNanos} after the start of a method that has a
   * deadline.
   */
  private ExecutionResult timeOutNestedCallAfter(long elapsedNanos) {
    return (ExecutionResult)
        runCall(
                BUY,
                outer -> {
                  clock.advance(elapsedNanos);
                  return runCall(
                      STOCK,
                      inner -> {
                        clock.advance(inner.timeoutNanos);
                        throw new IOException("aborted");
                      });
                })
            .value;
  }

  @Test
  void retryBudgetAddsAtMost20PercentMoreAttempts() {
    loadRules(formatBuyRule(RETRY));
    assertThat(countAttempts(1000)).isEqualTo(1200);
  }

  @Test
  void lowTrafficRuleAllowsTenRetriesPerTenSeconds() {
    loadRules(formatBuyRule(RETRY));
    assertThat(countAttempts(20)).isEqualTo(30);
    clock.advance(9 * SECOND);
    assertThat(countAttempts(1)).isEqualTo(1);
    clock.advance(SECOND);
    assertThat(countAttempts(1)).isEqualTo(3);
  }

  @Test
  void reloadDoesNotRefillRetryBudget() {
    loadRules(formatBuyRule(RETRY));
    countAttempts(20);
    loadRules(formatBuyRule("retry { attempts = 5, backoff = 0 }"));
    assertThat(countAttempts(1)).isEqualTo(1);
  }

  @Test
  void doesNotRetryAfterNestedRejection() {
    loadRules(formatBuyRule(RETRY) + formatRule("selling", "sell", "limit = 0/s"));
    ExecutionResult result =
        runCall(
            BUY,
            attempt -> {
              throw new IllegalStateException(runAndGetRejection(SELL).getMessage());
            });
    assertThat(result.thrown).hasMessageContaining("'selling' rejected");
    assertThat(attempts).hasSize(1);
  }

  @Test
  void selectsRetryAndFallbackIndependentlyBySpecificity() {
    loadRules(
        """
        any { outbound = "*", retry { attempts = 2, backoff = 0 }, fallback.body = a }
        host { outbound = "stock.test", retry { attempts = 4, backoff = 0 }, fallback.body = b }
        path { outbound = "stock.test/items", fallback.body = c }
        same { outbound = "stock.test/items", fallback.body = d }
        """);
    assertThat(runCall(STOCK, FAILING_BODY).value).isEqualTo("path");
    assertThat(attempts).hasSize(4);
  }

  @Test
  void appliesMinimumTimeout() {
    loadRules(formatBuyRule("timeout = 9min") + formatRule("all", "*", "timeout = 2min"));
    assertThat(runCall(BUY, attempt -> attempt.timeoutNanos).value).isEqualTo(2 * MINUTE);
  }

  @Test
  void innerDeadlineDoesNotExtendOuterDeadline() {
    loadRules(formatBuyRule("deadline = 10min") + formatRule("selling", "sell", "deadline = 8min"));
    runCall(
        BUY,
        outer -> {
          clock.advance(7 * MINUTE);
          return runCall(SELL, middle -> runCall(STOCK, inner -> "ok"));
        });
    assertThat(attempts.get(2).timeoutNanos).isEqualTo(3 * MINUTE);
  }

  @Test
  void deadlineExpiryCountsAsFailureOnlyIfCallHadHalfTheDuration() {
    loadRules(
        formatBuyRule("deadline = 10min")
            + "stock { outbound = stock.test, breaker { consecutive-failures = 1 } }");
    assertThat(timeOutNestedCallAfter(5 * MINUTE + MILLI).thrown)
        .hasMessageContaining("deadline of 10min");
    assertThat(timeOutNestedCallAfter(5 * MINUTE).thrown).isInstanceOf(TimeoutException.class);
    assertThat(runAndGetRejection(STOCK).getMessage()).contains("breaker open");
  }

  @Test
  void skipsRetryWhoseBackoffExceedsDeadline() {
    loadRules(
        formatBuyRule("deadline = 1min") + "stock { outbound = stock.test, retry.backoff = 1h }");
    ExecutionResult inner =
        (ExecutionResult) runCall(BUY, outer -> runCall(STOCK, FAILING_BODY)).value;
    assertThat(inner.thrown).hasMessage("down");
    assertThat(attempts).hasSize(2);
  }

  @Test
  void injectsFaultsIntoConfiguredShareOfCalls() {
    loadRules(
        formatBuyRule("fault { error = true, share = 25%, until = \"2027-01-01T00:01:00Z\" }"));
    // Ten standard deviations either way.
    assertThat(countAttempts(30_000)).isBetween(21_750, 23_250);
    clock.advance(MINUTE);
    assertThat(countAttempts(100)).isEqualTo(100);
  }
}
