package dev.weir.jdbc;

import static com.example.fixture.jdbc.H2Server.ADMIN;
import static com.example.fixture.jdbc.H2Server.PASSWORD;
import static dev.weir.harness.Awaits.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/**
 * A separate connection through which a test observes the application's effects on the database.
 */
final class DatabaseInspector implements AutoCloseable {
  /** Blocks between {@link #acquireLock} and {@link #releaseLock}. */
  static final String BLOCKING_SQL = "update turnstile set turns = turns + 1";

  private final Connection connection;
  private final Connection lockConnection;
  private final int initialCallCount;

  /** Empties the tables. */
  DatabaseInspector(Backend backend, int port) throws SQLException {
    connection = DriverManager.getConnection(backend.getUrl(port), ADMIN, PASSWORD);
    lockConnection = DriverManager.getConnection(backend.getUrl(port), ADMIN, PASSWORD);
    lockConnection.setAutoCommit(false);
    execute(connection, "delete from visit");
    execute(connection, "delete from customer");
    initialCallCount = queryInt("select get_call_count()");
  }

  /** Creates the schema and returns {@code port}. */
  static int createSchema(Backend backend, int port) throws SQLException, IOException {
    try (Connection setupConnection =
            DriverManager.getConnection(backend.getUrl(port), ADMIN, PASSWORD);
        InputStream script =
            DatabaseInspector.class.getResourceAsStream(backend.product + ".sql")) {
      String schemaSql = new String(script.readAllBytes(), UTF_8).replace("${password}", PASSWORD);
      for (String sql : schemaSql.split(";\n", 0)) {
        execute(setupConnection, sql);
      }
      execute(setupConnection, "create table visit (number int, note varchar(20))");
      execute(setupConnection, "create table customer (id int primary key)");
      execute(setupConnection, "create table turnstile (turns int)");
      execute(setupConnection, "insert into turnstile values (0)");
    }
    return port;
  }

  /**
   * Returns how often the SQL functions {@code pass} and {@code flaky} have run, including in
   * rolled-back transactions.
   */
  int getCallCount() throws SQLException {
    return queryInt("select get_call_count()") - initialCallCount;
  }

  /**
   * Returns an SQL expression that fails {@code failureCount} times with {@code sqlState}, succeeds
   * once, and repeats.
   */
  String createFailingExpression(int failureCount, String sqlState) {
    return "fail_until_period_ends('%s', %d, %d)"
        .formatted(sqlState, initialCallCount, failureCount + 1);
  }

  int getValidationCount() throws SQLException {
    return queryInt("select get_validation_count()");
  }

  List<Integer> getCustomerIds() throws SQLException {
    return queryInts("select id from customer order by id");
  }

  /** Returns the database's session IDs for the application's connections. */
  List<Integer> getSessionIds() throws SQLException {
    return queryInts("select id from app_session order by id");
  }

  /** Waits until no application session is running a {@link Backend#createSlowQuery slow query}. */
  void awaitNoSlowQueries() {
    awaitSessionCount("lower(statement) like '%sleep%'", 0);
  }

  /** Waits until {@code expectedCount} application sessions are running {@link #BLOCKING_SQL}. */
  void awaitBlockedStatements(int expectedCount) {
    awaitSessionCount("lower(statement) like '" + BLOCKING_SQL + "%'", expectedCount);
  }

  private void awaitSessionCount(String condition, int expectedCount) {
    String sql = "select id from app_session where " + condition;
    waitUntil(() -> assertThat(queryInts(sql)).as(sql).hasSize(expectedCount));
  }

  void acquireLock() throws SQLException {
    execute(lockConnection, BLOCKING_SQL);
  }

  void releaseLock() throws SQLException {
    lockConnection.commit();
  }

  int queryInt(String sql) throws SQLException {
    return queryInts(sql).get(0);
  }

  private List<Integer> queryInts(String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      List<Integer> values = new ArrayList<>();
      while (rows.next()) {
        values.add(rows.getInt(1));
      }
      return values;
    }
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() throws SQLException {
    try (connection) {
      lockConnection.close();
    }
  }
}
