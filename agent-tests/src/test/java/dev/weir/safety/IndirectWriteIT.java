package dev.weir.safety;

import static dev.weir.jdbc.Backend.MARIADB;
import static dev.weir.jdbc.Backend.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.safety.Attempts;
import com.example.fixture.safety.Ledger;
import com.example.fixture.safety.Service;
import com.example.fixture.safety.Task;
import dev.weir.jdbc.Backend;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

/** Writes and commits that a method makes other than by a plain statement and {@code commit}. */
class IndirectWriteIT extends SafetySuite {
  private void setUpRetryRule(Backend backend) throws Exception {
    useDatabase(backend);
    loadRules(METHOD + RETRY);
  }

  /** Asserts that an attempt which runs {@code write} and then fails adds "debit" only once. */
  private void assertDebitedOnce(Task write) throws Exception {
    Task body =
        () -> {
          write.run();
          Attempts.failFirst();
        };

    assertFirstFailurePropagates(() -> Service.call(body));

    assertEntries("debit");
  }

  /** Inserts "debit" in a transaction, runs {@code sql} in it, and rolls back. */
  private static void debitAndRollBackAfter(String sql) throws SQLException {
    try (Connection connection = Ledger.openTransaction()) {
      Ledger.insert(connection, "debit");
      Ledger.execute(connection, sql);
      connection.rollback();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "with added as (insert into ledger_entry (name) values ('debit') returning 1) table added",
        "/* select */ insert into ledger_entry (name) select 'debit'",
        "select 1; insert into ledger_entry (name) values ('debit')",
        "set application_name = ledger; insert into ledger_entry (name) values ('debit')",
        "explain analyze insert into ledger_entry (name) values ('debit')",
        "do $$ begin insert into ledger_entry (name) values ('debit'); end $$",
        "select ledger_debit()"
      })
  void doesNotRetryWriteThatResemblesRead(String sql) throws Exception {
    setUpRetryRule(POSTGRESQL);
    ledger.execute(
        "create or replace function ledger_debit() returns void language sql"
            + " as $$ insert into ledger_entry (name) values ('debit') $$");

    assertDebitedOnce(() -> Ledger.execute(sql));
  }

  @ParameterizedTest
  @CsvSource({
    "MARIADB, drop table if exists ledger_scratch",
    "MARIADB, start transaction",
    "MARIADB, lock tables ledger_account write",
    "MARIADB, analyze table ledger_account",
    "MARIADB, set autocommit = 1",
    "H2, drop table if exists ledger_scratch",
    "H2, comment on table ledger_account is 'balances'",
    "H2, set transaction isolation level serializable",
    "POSTGRESQL, select 1; commit",
    "POSTGRESQL, commit and chain"
  })
  void doesNotRetryAfterStatementThatCommits(Backend backend, String sql) throws Exception {
    setUpRetryRule(backend);

    assertDebitedOnce(() -> debitAndRollBackAfter(sql));
  }

  @Test
  void doesNotRetryAfterProcedureThatCommits() throws Exception {
    setUpRetryRule(MARIADB);
    ledger.execute(
        "create or replace procedure ledger_settle()"
            + " begin commit; update ledger_account set balance = 1; end");

    assertDebitedOnce(() -> debitAndRollBackAfter("call ledger_settle()"));
  }

  @Test
  void doesNotRetryRolledBackWriteToNonTransactionalTable() throws Exception {
    setUpRetryRule(MARIADB);
    ledger.execute("create or replace table ledger_log (id int) engine = myisam");
    Task body =
        () -> {
          Ledger.insert("order");
          Ledger.execute("insert into ledger_log values (1)");
          Attempts.failFirst();
        };

    assertFirstFailurePropagates(() -> Service.call(() -> Ledger.runInTransaction(body)));

    assertThat(ledger.queryInt("select count(*) from ledger_log")).isOne();
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "H2"})
  void doesNotRetryWriteThroughUpdatableResultSet(Backend backend) throws Exception {
    setUpRetryRule(backend);
    Task body =
        () -> {
          try (Connection connection = Ledger.openConnection();
              Statement statement =
                  connection.createStatement(
                      ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_UPDATABLE);
              ResultSet rows = statement.executeQuery("select id, balance from ledger_account")) {
            rows.next();
            rows.updateInt("balance", rows.getInt("balance") + 1);
            rows.updateRow();
          }
          Attempts.failFirst();
        };

    assertFirstFailurePropagates(() -> Service.call(body));

    assertThat(ledger.getBalance()).isOne();
  }

  @Test
  void doesNotRetryWriteThroughCopyApi() throws Exception {
    setUpRetryRule(POSTGRESQL);

    assertDebitedOnce(() -> {
      try (Connection connection = Ledger.openConnection()) {
        connection
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn("copy ledger_entry (name) from stdin", new StringReader("debit\n"));
      }
    });
  }

  @Test
  void doesNotRetryBatchWhoseLastStatementIsNotAWrite() throws Exception {
    setUpRetryRule(POSTGRESQL);

    assertDebitedOnce(() -> {
      try (Connection connection = Ledger.openConnection();
          Statement batch = connection.createStatement()) {
        batch.addBatch("insert into ledger_entry (name) values ('debit')");
        batch.addBatch("set application_name = ledger");
        batch.executeBatch();
      }
    });
  }
}
