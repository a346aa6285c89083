package dev.weir.safety;

import static dev.weir.jdbc.Backend.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.example.fixture.safety.CommitKind;
import com.example.fixture.safety.Ledger;
import com.example.fixture.safety.Service;
import com.example.fixture.safety.Task;
import com.example.fixture.safety.XaBranch;
import dev.weir.jdbc.Backend;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Savepoint;
import javax.transaction.xa.XAException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.DataAccessException;

/** A transaction in which Weir cancelled a statement never appears to commit when it did not. */
class CancelledStatementIT extends SafetySuite {
  private static final String STATEMENT_TIMEOUT = JDBC + "sql = \"*sleep*\"\ntimeout = 250ms";

  /** Inserts "order", and catches the failure of a cancelled query. */
  private static void insertAndRunCancelledQuery(Connection connection) throws SQLException {
    Ledger.insert(connection, "order");
    runCancelledQuery(connection);
  }

  private static void runCancelledQuery(Connection connection) {
    assertThatThrownBy(() -> Ledger.execute(connection, Ledger.getBlockingQuery()))
        .isInstanceOf(SQLException.class);
  }

  @Test
  void fallbackDoesNotHideCancelFromTransaction() throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(STATEMENT_TIMEOUT, METHOD + FALLBACK);
    Task body =
        () -> {
          Ledger.insert("order");
          Service.call(Ledger::runBlockingQuery);
        };

    assertThatThrownBy(() -> run(() -> Ledger.runInTransaction(body)))
        .isInstanceOf(DataAccessException.class);

    assertEntries();
  }

  @Test
  void fallbackHandlesCancelledReadOutsideTransaction() throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(STATEMENT_TIMEOUT, METHOD + FALLBACK);

    String result =
        call(() -> {
          Ledger.insert("order");
          return Service.call(Ledger::runBlockingQuery);
        });

    assertThat(result).isEqualTo(FALLBACK_VALUE);
    assertEntries("order");
  }

  @Test
  void springCommitThrowsAfterCaughtCancel() throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(STATEMENT_TIMEOUT);

    assertThatThrownBy(() -> run(CancelledStatementIT::commitAfterCancelInSpring))
        .hasCauseInstanceOf(SQLTransactionRollbackException.class);

    run(() -> Ledger.runInTransaction(() -> Ledger.insert("next order")));
    assertEntries("next order");
  }

  @ParameterizedTest
  @EnumSource
  void commitOfAbortedTransactionThrows(CommitKind kind) throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(STATEMENT_TIMEOUT);

    run(() -> {
      try (Connection connection = Ledger.openTransaction()) {
        insertAndRunCancelledQuery(connection);
        assertThatThrownBy(() -> kind.commit(connection))
            .isInstanceOf(SQLTransactionRollbackException.class);

        connection.setAutoCommit(false);
        connection.rollback();
        Ledger.insert(connection, "next order");
        kind.commit(connection);
      }
    });

    assertEntries("next order");
  }

  @Test
  void commitThrowsInTransactionBegunWithSql() throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(STATEMENT_TIMEOUT);

    run(() -> {
      try (Connection connection = Ledger.openConnection()) {
        Ledger.execute(connection, "begin");
        insertAndRunCancelledQuery(connection);
        assertThatThrownBy(() -> Ledger.execute(connection, "commit"))
            .isInstanceOf(SQLTransactionRollbackException.class);
      }
    });

    assertEntries();
  }

  @Test
  void commitThrowsAfterMethodTimeoutCancelledStatement() throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(METHOD + TIMEOUT);

    run(() -> {
      try (Connection connection = Ledger.openTransaction()) {
        Ledger.insert(connection, "order");
        Service.call(() -> runCancelledQuery(connection));
        assertThatThrownBy(connection::commit).isInstanceOf(SQLTransactionRollbackException.class);
      }
    });

    assertEntries();
  }

  @Test
  void commitThrowsAfterDeadlineCancelledStatement() throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(INBOUND + DEADLINE);

    runInRequest(() -> {
      try (Connection connection = Ledger.openTransaction()) {
        insertAndRunCancelledQuery(connection);
        assertThatThrownBy(connection::commit).isInstanceOf(SQLTransactionRollbackException.class);
      }
    });

    assertEntries();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void xaCommitOfAbortedBranchThrows(boolean onePhase) throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(STATEMENT_TIMEOUT);

    run(() -> {
      try (var branch = new XaBranch()) {
        insertAndRunCancelledQuery(branch.getConnection());
        // A successful prepare would make the transaction manager commit the other branches.
        assertThatThrownBy(onePhase ? branch::commitOnePhase : branch::prepare)
            .isInstanceOf(XAException.class);
      }
    });

    assertEntries();
  }

  @Test
  void commitSucceedsAfterRollbackToSavepoint() throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(STATEMENT_TIMEOUT);

    run(() -> {
      try (Connection connection = Ledger.openTransaction()) {
        Ledger.insert(connection, "before");
        Savepoint savepoint = connection.setSavepoint();
        insertAndRunCancelledQuery(connection);
        connection.rollback(savepoint);
        connection.commit();
      }
    });

    assertEntries("before");
  }

  @Test
  void commitSucceedsAfterSqlRollbackToSavepoint() throws Exception {
    useDatabase(POSTGRESQL);
    loadRules(STATEMENT_TIMEOUT);

    run(() -> {
      try (Connection connection = Ledger.openTransaction()) {
        Ledger.insert(connection, "before");
        Ledger.execute(connection, "savepoint s");
        insertAndRunCancelledQuery(connection);
        Ledger.execute(connection, "rollback to savepoint s");
        connection.commit();
      }
    });

    assertEntries("before");
  }

  @Test
  void commitSucceedsWhenDriverRolledBackToItsOwnSavepoint() throws Exception {
    useDatabase(POSTGRESQL);
    run(() ->
        Ledger.selectDatabase(Ledger.getUrl() + "&autosave=always", Ledger.getBlockingQuery()));
    loadRules(STATEMENT_TIMEOUT);

    run(CancelledStatementIT::commitAfterCancel);

    assertEntries("order");
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "H2"})
  void commitSucceedsWhereCancelFailsOnlyTheStatement(Backend backend) throws Exception {
    useDatabase(backend);
    loadRules(STATEMENT_TIMEOUT);

    run(CancelledStatementIT::commitAfterCancel);

    assertEntries("order");
  }

  private static void commitAfterCancel() throws SQLException {
    try (Connection connection = Ledger.openTransaction()) {
      insertAndRunCancelledQuery(connection);
      connection.commit();
    }
  }

  /** HikariCP evicts the connection of a statement that timed out, which ends its transaction. */
  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "H2"})
  void pooledCommitAfterCaughtCancelReportsItsOutcome(Backend backend) throws Exception {
    useDatabase(backend);
    loadRules(STATEMENT_TIMEOUT);

    Throwable failure = catchThrowable(() -> run(CancelledStatementIT::commitAfterCancelInSpring));

    assertThat(ledger.getEntries())
        .as("entries after %s", failure)
        .hasSize(failure == null ? 1 : 0);
  }

  private static void commitAfterCancelInSpring() throws Exception {
    Ledger.runInTransaction(() -> {
      Ledger.insert("order");
      assertThatThrownBy(Ledger::runBlockingQuery).isInstanceOf(DataAccessException.class);
    });
  }
}
