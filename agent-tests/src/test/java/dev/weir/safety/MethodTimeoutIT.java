package dev.weir.safety;

import static dev.weir.jdbc.Backend.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.fixture.safety.Attempts;
import com.example.fixture.safety.Ledger;
import com.example.fixture.safety.Payments;
import com.example.fixture.safety.Payments.Client;
import com.example.fixture.safety.Scenario;
import com.example.fixture.safety.Service;
import com.example.fixture.safety.Task;
import com.example.fixture.safety.ThreadKind;
import dev.weir.jdbc.Backend;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.DataAccessException;

/** A method's {@code timeout} stops nested calls, but never a commit or work after a write. */
class MethodTimeoutIT extends SafetySuite {
  private static void assertTimesOut(ThreadKind threadKind, Task body) {
    assertThatThrownBy(() -> call(() -> threadKind.call(() -> Service.call(body))))
        .isInstanceOf(CompletionException.class)
        .hasCauseInstanceOf(TimeoutException.class);
  }

  @ParameterizedTest
  @CsvSource({"PLATFORM, false", "VIRTUAL, false", "VIRTUAL, true"})
  void slowCommitSucceedsOnce(ThreadKind threadKind, boolean isNested) throws Exception {
    useDatabase(POSTGRESQL);
    ledger.runAtCommit("perform pg_sleep(" + OVERRUN.toMillis() + " / 1000.0)");
    loadRules(METHOD + TIMEOUT + RETRY, HELPER + "timeout = 1h");
    Task body =
        () -> {
          Ledger.insert("order");
          Ledger.execute("insert into ledger_trigger values (1)");
        };

    Task transaction = () -> Ledger.runInTransaction(body);
    Task methodBody = isNested ? () -> Service.callHelper(transaction) : transaction;

    String result = call(() -> threadKind.call(() -> Service.call(methodBody)));

    assertThat(result).isEqualTo(Service.RESULT);
    assertEntries("order");
  }

  @ParameterizedTest
  @CsvSource({"POSTGRESQL, PLATFORM", "POSTGRESQL, VIRTUAL", "MARIADB, VIRTUAL", "H2, PLATFORM"})
  void cancelsNestedQueryAndKeepsConnectionOpen(Backend backend, ThreadKind threadKind)
      throws Exception {
    useDatabase(backend);
    loadRules(METHOD + "timeout = 300ms");

    run(() -> {
      try (Connection connection = Ledger.openConnection()) {
        Task query = () -> Ledger.execute(connection, Ledger.getBlockingQuery());
        assertThatThrownBy(() -> threadKind.call(() -> Service.call(query)))
            .isInstanceOf(SQLException.class);
        Ledger.insert(connection, "next order");
      }
    });

    assertEntries("next order");
  }

  @ParameterizedTest
  @EnumSource
  void abortsNestedHttpCall(Client client) throws Exception {
    loadRules(METHOD + "timeout = 300ms");

    assertThatThrownBy(
            () -> run(() -> Service.call(() -> Payments.send(client, "GET", "/blocked"))))
        .hasStackTraceContaining("stopped the call at its timeout");

    assertThat(call(() -> Payments.send(client, "GET", "/rates"))).isEqualTo(204);
  }

  @ParameterizedTest
  @EnumSource
  void endsSleepAndLockAndQueueWaits(ThreadKind threadKind) throws Exception {
    loadRules(METHOD + SHORT_TIMEOUT);

    assertTimesOut(threadKind, () -> Thread.sleep(FOREVER));
    assertTimesOut(threadKind, () -> new Semaphore(0).acquire());
    assertTimesOut(threadKind, () -> new ArrayBlockingQueue<String>(1).take());
    assertTimesOut(threadKind, () -> new CompletableFuture<String>().get());
  }

  @Test
  void failsCallsThatStartAfterTimeout() throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(METHOD + SHORT_TIMEOUT);

    run(() ->
        Service.call(() -> {
          assertThatThrownBy(() -> Thread.sleep(FOREVER)).isInstanceOf(InterruptedException.class);
          assertThatThrownBy(() -> Ledger.insert("late order"))
              .isInstanceOf(DataAccessException.class);
          assertThatThrownBy(() -> Payments.post("/charges")).isInstanceOf(IOException.class);
        }));

    assertEntries();
    assertThat(payments.getRequests()).isEmpty();
  }

  @Test
  void retriesTimedOutTransactionThatRolledBack() throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(METHOD + TIMEOUT + RETRY);
    Task body =
        () -> {
          Ledger.insert("order");
          if (Attempts.getCount() == 1) {
            Ledger.runBlockingQuery();
          }
        };

    assertRetried(() -> Service.call(() -> Ledger.runInTransaction(body)));

    assertEntries("order");
  }

  @Test
  void doesNotRetryTimedOutPost() throws Exception {
    loadRules(METHOD + TIMEOUT + RETRY);

    Scenario<String> method = () -> Service.call(() -> Payments.post("/blocked"));

    assertThatThrownBy(() -> call(() -> ThreadKind.VIRTUAL.call(method)))
        .isInstanceOf(IOException.class);

    assertThat(payments.getRequests()).containsExactly("POST /blocked");
  }

  @Test
  void givesEachCallAfterIrreversibleWriteTheFullTimeout() throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(METHOD + TIMEOUT);
    Task body =
        () -> {
          Payments.post("/charges");
          // A join is not interruptible, so this outlasts the timeout.
          new CompletableFuture<Void>()
              .completeOnTimeout(null, OVERRUN.toMillis(), TimeUnit.MILLISECONDS)
              .join();
          Ledger.insert("order");
          Payments.post("/receipts");
          assertThatThrownBy(() -> Payments.get("/blocked")).isInstanceOf(IOException.class);
        };

    run(() -> Service.call(body));

    assertEntries("order");
    assertThat(payments.getRequests())
        .containsExactly("POST /charges", "POST /receipts", "GET /blocked");
  }

  @Test
  void asynchronousCallOutlivesMethodThatReturnedInTime() throws Exception {
    loadRules(METHOD + TIMEOUT);

    int status =
        call(() -> {
          var response = new AtomicReference<Future<Integer>>();
          Service.call(() -> response.set(Payments.sendAsync("POST", "/blocked")));
          Thread.sleep(OVERRUN);
          Payments.get("/release");
          return response.get().get();
        });

    assertThat(status).isEqualTo(204);
    assertThat(payments.getRequests()).containsOnlyOnce("POST /blocked");
  }

  @Test
  void callerThatHandlesTimeoutCanContinueAndCommitItsTransaction() throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(METHOD + TIMEOUT);

    run(() -> {
      try (Connection connection = Ledger.openTransaction()) {
        Task transfer = createTransfer(connection, () -> Payments.get("/blocked"));
        assertThatThrownBy(() -> Service.call(transfer)).isInstanceOf(IOException.class);
        Ledger.insert(connection, "refund");
        connection.commit();
      }
    });

    assertEntries("debit", "refund");
  }

  /** Spring commits after a checked exception, such as the one that this method throws. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void commitThrowsAfterTimeoutEndedSleepInTransaction(boolean restoresInterrupt) throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(METHOD + TIMEOUT);

    run(() -> {
      try (Connection connection = Ledger.openTransaction()) {
        Task transfer = createTransfer(connection, () -> sleepUntilInterrupted(restoresInterrupt));
        assertThatThrownBy(() -> Service.call(transfer)).hasMessage("no approval");
        assertThatThrownBy(connection::commit).isInstanceOf(SQLTransactionRollbackException.class);
      }
    });

    assertEntries();
  }

  /** Returns a task that inserts a debit on {@code connection} and then runs {@code nextStep}. */
  private static Task createTransfer(Connection connection, Task nextStep) {
    return () -> {
      Ledger.insert(connection, "debit");
      nextStep.run();
    };
  }

  private static void sleepUntilInterrupted(boolean restoresInterrupt) throws IOException {
    try {
      Thread.sleep(FOREVER);
    } catch (InterruptedException _) {
      if (restoresInterrupt) {
        Thread.currentThread().interrupt();
      }
      throw new IOException("no approval");
    }
  }
}
