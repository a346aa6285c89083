package dev.weir.safety;

import static dev.weir.jdbc.Backend.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.fixture.safety.Attempts;
import com.example.fixture.safety.BatchLedger;
import com.example.fixture.safety.CommitKind;
import com.example.fixture.safety.Ledger;
import com.example.fixture.safety.Payments;
import com.example.fixture.safety.Payments.Client;
import com.example.fixture.safety.Service;
import com.example.fixture.safety.Task;
import com.example.fixture.safety.TransientException;
import dev.weir.jdbc.Backend;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.transaction.TransactionDefinition;

/** A method's {@code retry} repeats an attempt only if none of its writes can take effect. */
class MethodRetryIT extends SafetySuite {
  private static void transfer() {
    Ledger.insert("debit");
    Attempts.failFirst();
    Ledger.insert("credit");
  }

  private static void transfer(Connection connection) throws SQLException {
    Ledger.insert(connection, "debit");
    Attempts.failFirst();
    Ledger.insert(connection, "credit");
  }

  private void setUpRetryRule(Backend backend) throws Exception {
    useDatabase(backend);
    loadRules(METHOD + RETRY);
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "H2"})
  void doesNotRetryWriteInCallersTransaction(Backend backend) throws Exception {
    setUpRetryRule(backend);

    assertFirstFailurePropagates(
        () -> Ledger.runInTransaction(() -> Service.call(MethodRetryIT::transfer)));

    assertEntries();
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "H2"})
  void retriesAttemptThatRolledBackItsOwnTransaction(Backend backend) throws Exception {
    setUpRetryRule(backend);

    assertRetried(() -> Service.call(() -> Ledger.runInTransaction(MethodRetryIT::transfer)));

    assertEntries("debit", "credit");
  }

  @Test
  void doesNotRetryAutoCommitWrite() throws Exception {
    setUpRetryRule(POSTGRESQL);

    assertFirstFailurePropagates(() -> Service.call(MethodRetryIT::transfer));

    assertEntries("debit");
  }

  @Test
  void retriesReadInCallersTransaction() throws Exception {
    setUpRetryRule(POSTGRESQL);
    Task read =
        () -> {
          Ledger.countEntries();
          Attempts.failFirst();
        };

    assertRetried(() ->
        Ledger.runInTransaction(() -> {
          Ledger.insert("order");
          Service.call(read);
        }));

    assertEntries("order");
  }

  @Test
  void doesNotRetryStatementThatFailedInCallersTransaction() throws Exception {
    setUpRetryRule(POSTGRESQL);
    Task failingRead = () -> Ledger.execute("select 1 / 0");

    assertThatThrownBy(() -> run(() -> Ledger.runInTransaction(() -> Service.call(failingRead))))
        .hasMessageContaining("division by zero");

    assertThat(getAttemptCount()).isOne();
  }

  @Test
  void doesNotRetryAfterCommit() throws Exception {
    setUpRetryRule(POSTGRESQL);
    Task body =
        () -> {
          Ledger.runInTransaction(() -> Ledger.insert("order"));
          Attempts.failFirst();
        };

    assertFirstFailurePropagates(() -> Service.call(body));

    assertEntries("order");
  }

  @ParameterizedTest
  @EnumSource
  void doesNotRetryCommitThatPrecedesRollback(CommitKind kind) throws Exception {
    setUpRetryRule(POSTGRESQL);
    Task body =
        () -> {
          try (Connection connection = Ledger.openTransaction()) {
            Ledger.insert(connection, "order");
            kind.commit(connection);
            connection.setAutoCommit(false);
            connection.rollback();
          }
          Attempts.failFirst();
        };

    assertFirstFailurePropagates(() -> Service.call(body));

    assertEntries("order");
  }

  @Test
  void doesNotRetryAfterNestedTransactionCommitted() throws Exception {
    setUpRetryRule(POSTGRESQL);
    Task body =
        () -> {
          Ledger.runInTransaction(
              TransactionDefinition.PROPAGATION_REQUIRES_NEW, () -> Ledger.insert("audit"));
          transfer();
        };

    assertFirstFailurePropagates(() -> Service.call(() -> Ledger.runInTransaction(body)));

    assertEntries("audit");
  }

  @Test
  void retriesNewTransactionInsideCallersSuspendedOne() throws Exception {
    setUpRetryRule(POSTGRESQL);
    Task body =
        () ->
            Ledger.runInTransaction(
                TransactionDefinition.PROPAGATION_REQUIRES_NEW, MethodRetryIT::transfer);

    assertRetried(() ->
        Ledger.runInTransaction(() -> {
          Ledger.insert("order");
          Service.call(body);
        }));

    assertEntries("order", "debit", "credit");
  }

  @Test
  void doesNotRetryWriteThatPrecedesSavepointRollback() throws Exception {
    setUpRetryRule(POSTGRESQL);
    Task body =
        () -> {
          Ledger.insert("order");
          Ledger.runInTransaction(
              TransactionDefinition.PROPAGATION_NESTED, MethodRetryIT::transfer);
        };

    assertFirstFailurePropagates(() -> Ledger.runInTransaction(() -> Service.call(body)));

    assertEntries();
  }

  @Test
  void doesNotRetryAttemptThatRolledBackCallersWrites() throws Exception {
    setUpRetryRule(POSTGRESQL);

    assertFirstFailurePropagates(() -> {
      try (Connection connection = Ledger.openTransaction()) {
        Ledger.insert(connection, "order");
        Service.call(() -> {
          try {
            transfer(connection);
          } catch (TransientException e) {
            connection.rollback();
            throw e;
          }
        });
        connection.commit();
      }
    });

    assertEntries();
  }

  @Test
  void doesNotRetryWriteInTransactionBegunWithSql() throws Exception {
    setUpRetryRule(POSTGRESQL);

    assertFirstFailurePropagates(() -> {
      try (Connection connection = Ledger.openConnection()) {
        Ledger.execute(connection, "begin");
        Service.call(() -> transfer(connection));
        Ledger.execute(connection, "commit");
      }
    });

    assertEntries();
  }

  @Test
  void retriesAttemptThatClosedItsUncommittedConnection() throws Exception {
    setUpRetryRule(POSTGRESQL);
    Task body =
        () -> {
          try (Connection connection = Ledger.getPool().getConnection()) {
            connection.setAutoCommit(false);
            transfer(connection);
            connection.commit();
          }
        };

    assertRetried(() -> Service.call(body));

    assertEntries("debit", "credit");
  }

  @Test
  void doesNotRetryAfterAddBatch() throws Exception {
    setUpRetryRule(POSTGRESQL);

    assertFirstFailurePropagates(() -> {
      try (Connection connection = Ledger.openConnection();
          PreparedStatement batch =
              connection.prepareStatement("insert into ledger_entry (name) values (?)")) {
        Service.call(() -> {
          batch.setString(1, "debit");
          batch.addBatch();
          Attempts.failFirst();
        });
        batch.executeBatch();
      }
    });

    assertEntries();
  }

  private static void transferInBatch(BatchLedger batch) {
    batch.insert("debit");
    Attempts.failFirst();
    batch.insert("credit");
  }

  @Test
  void doesNotRetryMyBatisBatchInCallersTransaction() throws Exception {
    setUpRetryRule(POSTGRESQL);

    assertFirstFailurePropagates(() -> {
      BatchLedger batch = BatchLedger.create();
      Ledger.runInTransaction(() -> Service.call(() -> transferInBatch(batch)));
    });

    assertEntries();
  }

  @Test
  void retriesMyBatisBatchThatWasRolledBack() throws Exception {
    setUpRetryRule(POSTGRESQL);

    assertRetried(() -> {
      BatchLedger batch = BatchLedger.create();
      Service.call(() -> Ledger.runInTransaction(() -> transferInBatch(batch)));
    });

    assertEntries("debit", "credit");
  }

  @Test
  void retriesSerializationFailureAtCommit() throws Exception {
    setUpRetryRule(POSTGRESQL);
    Task body =
        () -> {
          Ledger.execute("set transaction isolation level serializable");
          Ledger.countEntries();
          Ledger.insert("order");
          Payments.get("/blocked");
        };
    Future<Void> caller =
        startInBackground(() -> Service.call(() -> Ledger.runInTransaction(body)));
    payments.waitUntilRequested("GET /blocked");

    ledger.execute(
        "begin isolation level serializable; select count(*) from ledger_entry;"
            + " insert into ledger_entry (name) values ('competitor'); commit");
    payments.releaseRequests();
    caller.get();

    assertThat(getAttemptCount()).isEqualTo(2);
    assertEntries("order", "competitor");
  }

  @Test
  void doesNotRetryCommitWithUnknownOutcome() throws Exception {
    setUpRetryRule(POSTGRESQL);
    ledger.runAtCommit("perform pg_terminate_backend(pg_backend_pid()), pg_sleep(120)");
    Task body =
        () -> {
          try (Connection connection = Ledger.openTransaction()) {
            Ledger.execute(connection, "insert into ledger_trigger values (1)");
            connection.commit();
          }
        };

    assertThatThrownBy(() -> run(() -> Service.call(body))).isInstanceOf(SQLException.class);

    assertThat(getAttemptCount()).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void doesNotRetryAfterPost(Client client) throws Exception {
    loadRules(METHOD + RETRY);

    assertFirstFailurePropagates(() -> Service.call(() -> sendAndFail(client, "POST")));

    assertThat(payments.getRequests()).containsExactly("POST /charges");
  }

  @ParameterizedTest
  @EnumSource
  void retriesAfterGet(Client client) throws Exception {
    loadRules(METHOD + RETRY);

    assertRetried(() -> Service.call(() -> sendAndFail(client, "GET")));

    assertThat(payments.getRequests()).containsExactly("GET /charges", "GET /charges");
  }

  private static void sendAndFail(Client client, String method) throws Exception {
    Payments.send(client, method, "/charges");
    Attempts.failFirst();
  }

  @Test
  void doesNotRetryAfterAsynchronousPost() throws Exception {
    loadRules(METHOD + RETRY);
    Task body =
        () -> {
          Payments.sendAsync("POST", "/charges").get();
          Attempts.failFirst();
        };

    assertFirstFailurePropagates(() -> Service.call(body));

    assertThat(payments.getRequests()).containsExactly("POST /charges");
  }

  @Test
  void doesNotRetryAfterWriteUnderNestedRule() throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(METHOD + RETRY, HELPER + IDEMPOTENT_RETRY);
    Task body =
        () -> {
          Service.callHelper(() -> Ledger.insert("debit"));
          Attempts.failFirst();
        };

    assertFirstFailurePropagates(() -> Service.call(body));

    assertEntries("debit");
  }

  @Test
  void tracksTransactionThatBeganBeforeRuleWasLoaded() throws Exception {
    restartWithRule(METHOD + "limit = 100/s");
    useDatabase(POSTGRESQL);
    Task transaction =
        () -> {
          Ledger.insert("order");
          Payments.get("/blocked");
          Service.call(MethodRetryIT::transfer);
        };
    Future<Void> caller = startInBackground(() -> Ledger.runInTransaction(transaction));
    payments.waitUntilRequested("GET /blocked");

    loadRules(METHOD + IDEMPOTENT_RETRY);
    payments.releaseRequests();

    assertThatThrownBy(caller::get).hasCauseInstanceOf(TransientException.class);
    assertEntries();
  }

  @Test
  void tracksWritesWithoutAnyJdbcOrOutboundRule() throws Exception {
    restartWithRule(METHOD + RETRY);
    useDatabase(POSTGRESQL);

    assertFirstFailurePropagates(() -> Service.call(MethodRetryIT::transfer));
    run(Attempts::reset);
    assertFirstFailurePropagates(() -> Service.call(() -> sendAndFail(Client.JDK, "POST")));

    assertEntries("debit");
    assertThat(payments.getRequests()).containsExactly("POST /charges");
  }
}
