package dev.weir.jdbc;

import static com.example.fixture.jdbc.Session.OK;
import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.harness.LoadGenerator.runInBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.example.fixture.jdbc.Pool;
import com.example.fixture.jdbc.Session;
import com.example.fixture.jdbc.Session.Step;
import com.example.fixture.jdbc.Session.Style;
import dev.weir.harness.Jdk;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests which calls a timeout cancels, and which it must not affect. */
abstract class TimeoutContract extends PoolContract {
  TimeoutContract(Jdk jdk) {
    super(jdk);
  }

  @Test
  void timeoutCancelsQueryOnServerAndCountsAsBreakerFailure() throws Exception {
    String ruleName =
        loadJdbcRule(
            "timeout = 150ms, breaker { consecutive-failures = 2, " + STAY_OPEN_SETTINGS + " }");

    for (Style style : List.of(Style.PLAIN, Style.PREPARED)) {
      try (Session session = database.connect()) {
        SQLException failure =
            catchSqlException(
                () -> session.execute(style, backend.createSlowQuery(SLOW_QUERY_MILLIS)));

        assertStoppedByRule(failure, ruleName);
        assertTimeoutSqlState(failure.getSQLState());
        inspector.awaitNoSlowQueries();
      }
    }
    assertThat(tryExecute(Style.PLAIN, INSERT_SQL)).isFalse();
  }

  @Test
  void timedOutWriteInsertsNoRows() throws Exception {
    String ruleName = loadJdbcRule("timeout = 50ms");
    String writeSql = "insert into customer " + backend.createSlowQuery(SLOW_QUERY_MILLIS);

    for (Style style : List.of(Style.PLAIN_UPDATE, Style.PREPARED_BATCH)) {
      assertStoppedByRule(catchSqlException(() -> execute(style, writeSql)), ruleName);
    }

    inspector.awaitNoSlowQueries();
    assertThat(inspector.getCustomerIds()).isEmpty();
  }

  @Test
  void timeoutInTransactionCommitsNothing() throws Exception {
    String ruleName = loadJdbcRule("sql = \"*sleep*\", timeout = 50ms");
    try (Session session = database.connect()) {
      session.begin();
      session.execute(Style.PLAIN, "insert into customer values (1)");

      assertStoppedByRule(
          catchSqlException(
              () -> session.execute(Style.PLAIN, backend.createSlowQuery(SLOW_QUERY_MILLIS))),
          ruleName);

      assertThat(session.runRequest(Step.ROLLBACK))
          .matches(outcome -> outcome.contains(OK) || evictsOnCancel());
    }
    assertThat(inspector.getCustomerIds()).isEmpty();
  }

  @Test
  void networkTimeoutEndsStatementOnUnresponsiveSocket() throws Exception {
    assumeNetworkTimeout();
    try (Session session = database.connect()) {
      // Druid contacts PostgreSQL to prepare a statement, and a timeout bounds only execution.
      session.execute(Style.REUSED, INSERT_SQL);
      String ruleName = loadJdbcRule("timeout = 200ms");
      proxy.discardTraffic();

      SQLException failure = catchSqlException(() -> session.execute(Style.REUSED, INSERT_SQL));

      assertStoppedByRule(failure, ruleName);
      assertThat((Throwable) failure).hasRootCauseInstanceOf(SocketTimeoutException.class);
      proxy.reset();
      session.runRequest(Step.CLOSE);
    }
    assertThat(inspector.getCallCount()).isOne();
  }

  @Test
  void applicationQueryTimeoutStillApplies() throws Exception {
    loadJdbcRule("timeout = 1h");
    try (Session session = database.connect()) {
      SQLException failure =
          catchSqlException(
              () -> session.executeWithQueryTimeout(backend.createSlowQuery(SLOW_QUERY_MILLIS), 1));

      assertThat(failure.getSuppressed()).isEmpty();
    }
  }

  @Test
  void applicationNetworkTimeoutIsRestoredAndNeverIncreased() throws Exception {
    assumeNetworkTimeout();
    loadJdbcRule("timeout = 1h");
    try (Session session = database.connect()) {
      for (int originalTimeoutMillis : new int[] {0, 7_200_000}) {
        session.setNetworkTimeout(originalTimeoutMillis);
        session.execute(Style.PLAIN, INSERT_SQL);
        assertThat(session.getNetworkTimeout()).isEqualTo(originalTimeoutMillis);
      }
      session.setNetworkTimeout(100);
      proxy.discardTraffic();

      SQLException failure = catchSqlException(() -> session.execute(Style.PLAIN, INSERT_SQL));

      assertThat((Throwable) failure).hasRootCauseInstanceOf(SocketTimeoutException.class);
      proxy.reset();
    }
  }

  @Test
  void delayedCancelDoesNotAffectNextStatement() throws Exception {
    assumeTrue(backend != Backend.H2, "an embedded database cancels without a network");
    loadJdbcRule("sql = \"insert*\", timeout = 100ms");
    String timedOutSql = "insert into customer " + backend.createSlowQuery(250);
    try (Session session = database.connect()) {
      proxy.pauseNewConnections();
      var outcomes =
          runInBackground(() -> session.runRequest(timedOutSql, backend.createSlowQuery(450)));
      waitUntil(() -> assertThat(inspector.getCustomerIds()).hasSize(1));

      // If Weir did not wait for the cancel, the second statement would be running by now.
      Thread.sleep(150);
      proxy.resumeNewConnections();

      assertThat(outcomes.get()).containsExactly(OK, OK);
    }
  }

  @Test
  void cancelRacingStatementCompletionDoesNotAffectNextExecution() throws Exception {
    assumeTrue(!evictsOnCancel(), "a cancelled statement has no next run");
    loadRules(formatDeadlineRule("8ms"));
    try (Session session = database.connect()) {
      for (int round = 0; round < 24; round++) {
        String sql = backend.createSlowQuery(2 + round / 2);
        session.runRequest(sql);

        session.execute(Style.REUSED, sql);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"PLAIN", "REUSED"})
  void cancelThatArrivesAfterStatementEndsDoesNotFailItsNextRun(Style style) throws Exception {
    assumeTrue(backend != Backend.H2 && !evictsOnCancel(), "no cancel can be delayed");
    // H2 checks for a cancel every 128 rows, so it ignores one that comes during the last few.
    String sql =
        backend.product.equals("h2")
            ? "select count(*) from system_range(1, 200) where x < 200 or sleep(300000000 + 0 * x) is null"
            : backend.createSlowQuery(300);
    try (Session session = database.connect()) {
      loadJdbcRule("timeout = 100ms");
      Throwable firstFailure = catchThrowable(() -> session.execute(style, sql));
      loadJdbcRule("timeout = 1h");

      assertThatCode(() -> session.execute(style, sql))
          .as("after a first run that threw %s", firstFailure)
          .doesNotThrowAnyException();
    }
  }

  @Test
  void timeoutDoesNotCancelAnotherThreadsStatementOnSharedConnection() throws Exception {
    loadJdbcRule("sql = \"select 1\", timeout = 50ms");
    try (Session session = database.connect()) {
      session.runRequest("select 1");
      inspector.acquireLock();
      var blockedUpdate = runInBackground(() -> session.runRequest(DatabaseInspector.BLOCKING_SQL));
      inspector.awaitBlockedStatements(1);

      // Some drivers block it before Weir's timeout starts, so only the update's outcome is
      // certain.
      var timedQuery = runInBackground(() -> session.runRequest("select 1"));
      Thread.sleep(300);
      inspector.releaseLock();

      assertThat(blockedUpdate.get()).containsExactly(OK);
      assertThat(timedQuery.get()).containsAnyOf(TIMED_OUT_STATE, OK);
    }
  }

  @Test
  void timeoutEndsBlockedConnect() throws Exception {
    assumeTrue(backend != Backend.H2, "an embedded database has no network");
    loadJdbcRule("on = connect, timeout = 100ms");
    proxy.discardTraffic();

    assertThat(catchSqlException(database::connect).getSQLState()).isEqualTo(TIMED_OUT_STATE);

    waitUntil(() -> {
      proxy.reset();
      assertThat(app.getThreadNames()).doesNotContain("weir-connect");
    });
  }

  @Test
  void closesConnectionThatArrivesAfterTimeout() throws Exception {
    assumeTrue(
        backend != Backend.H2 && pool == Pool.NONE,
        "the connect cannot be delayed, or a pool retains the connection");
    loadJdbcRule("on = connect, timeout = 20ms");
    proxy.pauseNewConnections();

    assertThat(catchSqlException(database::connect).getSQLState()).isEqualTo(TIMED_OUT_STATE);
    proxy.resumeNewConnections();

    waitUntil(() -> assertThat(proxy.getAcceptedCount()).isOne());
    waitUntil(() -> assertThat(app.getThreadNames()).doesNotContain("weir-connect"));
    waitUntil(() -> assertThat(proxy.getOpenConnectionCount()).isZero());
  }

  /**
   * HikariCP evicts the connection on any {@code SQLTimeoutException}, regardless of who cancelled.
   */
  boolean evictsOnCancel() {
    return pool == Pool.HIKARI && backend != Backend.POSTGRESQL;
  }

  /** On a slow machine the timeout may expire before the statement is sent. */
  void assertTimeoutSqlState(String sqlState) {
    assertThat(backend.isCancelledSqlState(sqlState) || TIMED_OUT_STATE.equals(sqlState))
        .as("SQLState %s", sqlState)
        .isTrue();
  }

  static void assertStoppedByRule(SQLException failure, String ruleName) {
    assertThat((Throwable) failure)
        .hasStackTraceContaining("rule '" + ruleName + "' stopped the call at its ");
  }

  private void assumeNetworkTimeout() {
    assumeTrue(backend.hasNetworkTimeout(), "H2 ignores the network timeout");
  }
}
