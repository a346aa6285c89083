package dev.weir.safety;

import static com.example.fixture.jdbc.H2Server.ADMIN;
import static com.example.fixture.jdbc.H2Server.PASSWORD;
import static dev.weir.harness.Awaits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.safety.Ledger;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** The test's own connection, outside the agent, which reads what the application committed. */
final class LedgerInspector implements AutoCloseable {
  private final Connection connection;

  /** Creates the tables if necessary, and resets their content. */
  LedgerInspector(String url) throws SQLException {
    connection = DriverManager.getConnection(url, ADMIN, PASSWORD);
    execute("create table if not exists ledger_entry (id varchar(36), name varchar(40))");
    execute("create table if not exists ledger_account (id int primary key, balance int)");
    execute("delete from ledger_entry");
    execute("delete from ledger_account");
    execute("insert into ledger_account values (1, 0)");
  }

  void execute(String sql) throws SQLException {
    Ledger.execute(connection, sql);
  }

  List<String> getEntries() throws SQLException {
    return queryColumn("select name from ledger_entry");
  }

  int getBalance() throws SQLException {
    return queryInt("select balance from ledger_account");
  }

  int queryInt(String sql) throws SQLException {
    return Integer.parseInt(queryColumn(sql).getFirst());
  }

  /** Waits until exactly {@code expectedCount} PostgreSQL sessions are blocked on a lock. */
  void waitUntilLockWaiters(int expectedCount) {
    String sql = "select count(*) from pg_stat_activity where wait_event_type = 'Lock'";
    waitUntil(() -> assertThat(queryInt(sql)).as("blocked sessions").isEqualTo(expectedCount));
  }

  private List<String> queryColumn(String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      var values = new ArrayList<String>();
      while (rows.next()) {
        values.add(rows.getString(1));
      }
      return values;
    }
  }

  /**
   * On PostgreSQL, makes {@code commit} run the PL/pgSQL {@code statement} for each row that its
   * transaction inserted into {@code ledger_trigger}.
   */
  void runAtCommit(String statement) throws SQLException {
    execute("drop table if exists ledger_trigger");
    execute("create table ledger_trigger (id int)");
    execute(
        """
        create or replace function ledger_at_commit() returns trigger language plpgsql
        as $$ begin %s; return null; end $$
        """
            .formatted(statement));
    execute(
        """
        create constraint trigger at_commit after insert on ledger_trigger
        deferrable initially deferred for each row execute function ledger_at_commit()
        """);
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
