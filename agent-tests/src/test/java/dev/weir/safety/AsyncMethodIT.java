package dev.weir.safety;

import static dev.weir.jdbc.Backend.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.fixture.safety.Attempts;
import com.example.fixture.safety.Ledger;
import com.example.fixture.safety.Scenario;
import com.example.fixture.safety.Service;
import com.example.fixture.safety.Task;
import com.example.fixture.safety.ThreadKind;
import com.example.fixture.safety.TransientException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A method that returns a future may write on another thread, where its attempt is not tracked. */
class AsyncMethodIT extends SafetySuite {
  private static final String ASYNC_METHOD =
      "method = \"com.example.fixture.safety.Service.callAsync\"\n";

  private static String callOnWorker(Task body) throws Exception {
    return Service.callAsync(() -> Service.startWorker(body)).get();
  }

  private static void insertAndFail() {
    Ledger.insert("order");
    Attempts.failFirst();
  }

  @ParameterizedTest
  @ValueSource(strings = {RETRY, FALLBACK})
  void failureAfterWriteOnWorkerThreadPropagates(String guard) throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(ASYNC_METHOD + guard);

    assertThatThrownBy(() -> call(() -> callOnWorker(AsyncMethodIT::insertAndFail)))
        .hasCauseInstanceOf(TransientException.class);

    assertEntries("order");
  }

  @Test
  void doesNotRetryPlainFutureAfterWriteOnWorkerThread() throws Exception {
    useDatabase(POSTGRESQL);
    loadRules("method = \"com.example.fixture.safety.Service.submit\"\n" + RETRY);
    Scenario<String> worker = () -> Service.callHelper(AsyncMethodIT::insertAndFail);

    assertThatThrownBy(
            () -> call(() -> Service.submit(() -> ThreadKind.VIRTUAL.start(worker)).get()))
        .hasCauseInstanceOf(TransientException.class);

    assertEntries("order");
  }

  @ParameterizedTest
  @ValueSource(strings = {IDEMPOTENT_RETRY, RETRY + READ_ONLY})
  void optInAllowsRetryAfterWriteOnWorkerThread(String guards) throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(ASYNC_METHOD + guards);

    assertRetried(() -> callOnWorker(AsyncMethodIT::insertAndFail));

    assertEntries("order", "order");
  }

  /** Returns a future that never completes in the first attempt, and a complete one later. */
  private static String callWithFirstAttemptPending() throws Exception {
    return Service.callAsync(() ->
            Attempts.getCount() == 1
                ? new CompletableFuture<>()
                : CompletableFuture.completedFuture(Service.RESULT))
        .get();
  }

  @Test
  void doesNotRetryAttemptThatTimedOut() throws Exception {
    loadRules(ASYNC_METHOD + SHORT_TIMEOUT + RETRY);

    assertThatThrownBy(() -> call(AsyncMethodIT::callWithFirstAttemptPending))
        .hasCauseInstanceOf(TimeoutException.class);

    assertThat(getAttemptCount()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {IDEMPOTENT_RETRY, RETRY + READ_ONLY})
  void optInAllowsRetryOfAttemptThatTimedOut(String guards) throws Exception {
    loadRules(ASYNC_METHOD + TIMEOUT + guards);

    assertRetried(AsyncMethodIT::callWithFirstAttemptPending);
  }

  @Test
  void fallbackHandlesRejectedCall() throws Exception {
    loadRules(ASYNC_METHOD + FALLBACK + "limit = 0/s");

    assertThat(call(() -> callOnWorker(Attempts::failFirst))).isEqualTo(FALLBACK_VALUE);
    assertThat(getAttemptCount()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "limit { rate = 5/s, burst = 1, wait = 1m }",
        "fault { delay = 20ms, until = \"2100-01-01T00:00:00Z\" }"
      })
  void delayedMethodWritesInCallersTransaction(String guard) throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(ASYNC_METHOD + guard);

    assertThatThrownBy(() ->
            run(() ->
                Ledger.runInTransaction(() -> {
                  for (String entry : List.of("debit", "credit")) {
                    Service.callAsync(
                            () -> {
                              Ledger.insert(entry);
                              return CompletableFuture.completedFuture(entry);
                            })
                        .get();
                  }
                  throw new TransientException();
                })))
        .isInstanceOf(TransientException.class);

    assertThat(getAttemptCount()).isEqualTo(2);
    assertEntries();
  }
}
