package dev.weir.safety;

import static dev.weir.jdbc.Backend.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.fixture.safety.CommitKind;
import com.example.fixture.safety.Ledger;
import com.example.fixture.safety.Payments;
import com.example.fixture.safety.Service;
import com.example.fixture.safety.Task;
import com.example.fixture.safety.ThreadKind;
import dev.weir.jdbc.Backend;
import java.sql.Connection;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** JDBC guards never keep a connection from releasing the locks that it holds. */
class DatabaseLockIT extends SafetySuite {
  private static final int TRANSACTION_COUNT = 6;
  private static final String INCREMENT = "update ledger_account set balance = balance + 1";

  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL, select pg_advisory_lock(42), select pg_advisory_unlock(42)",
    "POSTGRESQL, select pg_advisory_lock_shared(42), SELECT pg_advisory_unlock_shared(42)",
    "POSTGRESQL, select pg_advisory_lock(42), select pg_catalog.pg_advisory_unlock_all()",
    "MARIADB, 'select get_lock(''job'', 0)', select RELEASE_LOCK('job')",
    "MARIADB, 'select get_lock(''job'', 0)', do release_all_locks()",
  })
  void exhaustedLimitAdmitsUnlock(Backend backend, String lock, String unlock) throws Exception {
    useDatabase(backend);
    loadRules(JDBC + "limit = 1/day");

    run(() -> {
      try (Connection connection = Ledger.getPool().getConnection()) {
        Ledger.execute(connection, lock);
        assertThatThrownBy(() -> Ledger.execute(connection, "select 1"))
            .isInstanceOf(SQLTransientConnectionException.class);
        Ledger.execute(connection, unlock);
      }
    });

    String tryLock =
        backend == POSTGRESQL
            ? "select pg_try_advisory_lock(42)::int"
            : "select get_lock('job', 0)";
    assertThat(ledger.queryInt(tryLock)).as("result of %s", tryLock).isOne();
  }

  @Test
  void expiredDeadlineAdmitsUnlock() throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(METHOD + "deadline = 1ms, after-write = enforce");

    run(() -> {
      try (Connection connection = Ledger.getPool().getConnection()) {
        Ledger.execute(connection, "select pg_advisory_lock(43)");
        Service.call(() -> {
          Thread.sleep(10);
          assertThatThrownBy(() -> Ledger.execute(connection, "select 1"))
              .isInstanceOf(SQLTransientConnectionException.class);
          Ledger.execute(connection, "select pg_advisory_unlock(43)");
        });
      }
    });

    assertThat(ledger.queryInt("select pg_try_advisory_lock(43)::int")).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {INCREMENT, "select balance from ledger_account for update"})
  void concurrencyDoesNotQueueLockHolderBehindItsWaiters(String lockRow) throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(JDBC + "concurrency { max = 2, wait = forever }");
    Task waiter =
        () ->
            Ledger.runInTransaction(() -> {
              Ledger.execute(lockRow);
              Ledger.insert("waiter");
            });
    Task holder =
        () -> {
          try (Connection connection = Ledger.openTransaction()) {
            Ledger.execute(connection, lockRow);
            var waiters = new ArrayList<Future<?>>();
            while (waiters.size() < TRANSACTION_COUNT - 1) {
              waiters.add(ThreadKind.PLATFORM.start(waiter.toScenario()));
            }
            Payments.get("/blocked");
            Ledger.insert(connection, "holder");
            connection.commit();
            for (Future<?> transaction : waiters) {
              transaction.get();
            }
          }
        };

    Future<Void> transactions = startInBackground(holder);
    ledger.waitUntilLockWaiters(2);
    payments.releaseRequests();
    transactions.get();

    assertThat(ledger.getEntries()).hasSize(TRANSACTION_COUNT).containsOnlyOnce("holder");
  }

  @Test
  void timedOutMethodReleasesLock() throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(METHOD + SHORT_TIMEOUT);

    run(() -> {
      try (Connection connection = Ledger.getPool().getConnection()) {
        Ledger.execute(connection, "select pg_advisory_lock(44)");
        Service.call(() -> {
          assertThatThrownBy(() -> Thread.sleep(FOREVER)).isInstanceOf(InterruptedException.class);
          Ledger.execute(connection, "select pg_advisory_unlock(44)");
        });
      }
    });

    assertThat(ledger.queryInt("select pg_try_advisory_lock(44)::int")).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void exhaustedLimitAdmitsCommit(CommitKind kind) throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(JDBC + "limit = 1/day");

    run(() -> {
      try (Connection connection = Ledger.openTransaction()) {
        Ledger.insert(connection, "order");
        kind.commit(connection);
      }
    });

    assertEntries("order");
  }
}
