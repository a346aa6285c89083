package dev.weir.jdbc;

import static com.example.fixture.jdbc.H2Server.PASSWORD;
import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.harness.Libraries.COMMON;
import static dev.weir.jdbc.JdbcLibraries.DRIVERS;
import static dev.weir.jdbc.JdbcLibraries.POOLS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.example.fixture.jdbc.Database;
import com.example.fixture.jdbc.Databases;
import com.example.fixture.jdbc.JdbcApp;
import com.example.fixture.jdbc.Pool;
import com.example.fixture.jdbc.Session;
import com.example.fixture.jdbc.Session.Style;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.SharedAppSuite;
import dev.weir.harness.TcpProxy;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;

/** Gives each test a new pool and empty tables, and checks that it leaks no connection. */
abstract class JdbcSuite extends SharedAppSuite<Databases> {
  static final String INSERT_SQL = "insert into visit (number) values (record_call())";
  static final String REJECTED_STATE = "53R00";
  static final String TIMED_OUT_STATE = "53T00";
  static final String INJECTED_FAULT_STATE = "53D00";
  static final String STAY_OPEN_SETTINGS = "open-for = 1h, max-open-for = 1h";

  /** Longer than any test timeout. */
  static final int SLOW_QUERY_MILLIS = 120_000;

  private static final AtomicInteger RULE_COUNTER = new AtomicInteger();

  @Parameter(0)
  Backend backend;

  @Parameter(1)
  Pool pool;

  DatabaseInspector inspector;
  TcpProxy proxy;
  Database database;
  String url;

  private int embeddedPort;

  JdbcSuite(Jdk jdk) {
    super(jdk, Databases.class);
  }

  @Override
  protected List<String> getJvmArguments(Path directory) {
    List<String> options = List.of("-Dh2.bindAddress=127.0.0.1", "-Ddatabase.password=" + PASSWORD);
    return ForkedApp.buildArguments(options, JdbcApp.class, COMMON, POOLS, DRIVERS);
  }

  @BeforeEach
  void openDatabase() throws Exception {
    int port = getServerPort();
    inspector = new DatabaseInspector(backend, port);
    proxy = new TcpProxy(port);
    url = backend.getAppUrl(proxy.getPort());
    database = app.open(pool, url, PASSWORD);
  }

  private int getServerPort() throws Exception {
    if (backend == Backend.H2 && embeddedPort == 0) {
      embeddedPort = DatabaseInspector.createSchema(backend, app.getEmbeddedPort());
    }
    return switch (backend) {
      case POSTGRESQL -> DatabaseServers.getPostgresqlPort();
      case MARIADB, MARIADB_BY_MYSQL_DRIVER -> DatabaseServers.getMariadbPort();
      case H2 -> embeddedPort;
      case H2_SERVER -> DatabaseServers.getH2Port();
    };
  }

  @AfterEach
  void closeDatabase() throws Exception {
    if (database == null) {
      return;
    }
    try (DatabaseInspector closingInspector = inspector) {
      closingInspector.releaseLock();
      database.close();
      proxy.close();
      waitUntil(
          () -> assertThat(closingInspector.getSessionIds()).as("the app's connections").isEmpty());
    } finally {
      database = null;
    }
  }

  /** Returns the rule setting that targets this test's database. */
  String formatTarget() {
    return "jdbc = \"" + url.replaceAll("\\?.*", "") + "\"\n";
  }

  String loadJdbcRule(String settings) throws Exception {
    return loadSingleRule(formatTarget() + settings);
  }

  /** Replaces the rules file with one new rule for each of {@code bodies}. */
  void loadRules(String... bodies) throws Exception {
    StringBuilder rulesText = new StringBuilder("rules {\n");
    for (String body : bodies) {
      rulesText
          .append("jdbc-")
          .append(RULE_COUNTER.incrementAndGet())
          .append(" { " + body + " }\n");
    }
    loadRulesText(rulesText + "}");
  }

  List<String> getThreadNames() throws Exception {
    return app.getThreadNames();
  }

  static String formatFaultInjection(String settings) {
    return "fault { " + settings + ", until = \"" + Instant.now().plusSeconds(3600) + "\" }\n";
  }

  static String formatDeadlineRule(String duration) {
    return "method = \"" + Session.REQUEST_METHOD + "\", deadline = " + duration;
  }

  void execute(Style style, String sql) throws Exception {
    try (Session session = database.connect()) {
      session.execute(style, sql);
    }
  }

  boolean tryExecute(Style style, String sql) throws Exception {
    try {
      execute(style, sql);
      return true;
    } catch (SQLTransientConnectionException e) {
      assertThat(e.getSQLState()).as("%s", e).isEqualTo(REJECTED_STATE);
      return false;
    }
  }

  String getFailureSqlState(String sql) {
    return catchSqlException(() -> execute(Style.PLAIN, sql)).getSQLState();
  }

  static SQLException catchSqlException(ThrowingCallable call) {
    return assertThatExceptionOfType(SQLException.class).isThrownBy(call).actual();
  }

  static void assertRejected(String ruleName, ThrowingCallable call) {
    assertThatExceptionOfType(SQLTransientConnectionException.class)
        .isThrownBy(call)
        .withMessageStartingWith("rule '" + ruleName + "' rejected the call: ")
        .extracting(SQLException::getSQLState)
        .isEqualTo(REJECTED_STATE);
  }

  /** Runs {@code action} while every connection of the pool is borrowed. */
  void runWithPoolExhausted(Action action) throws Exception {
    List<Session> borrowedSessions = new ArrayList<>();
    try {
      while (borrowedSessions.size() < Database.POOL_SIZE) {
        borrowedSessions.add(database.connect());
      }
      action.run();
    } finally {
      for (Session session : borrowedSessions) {
        session.close();
      }
    }
  }

  interface Action {
    void run() throws Exception;
  }
}
