package dev.weir.jdbc;

import static com.example.fixture.jdbc.Session.OK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.example.fixture.jdbc.Database;
import com.example.fixture.jdbc.Pool;
import com.example.fixture.jdbc.Session;
import com.example.fixture.jdbc.Session.Step;
import com.example.fixture.jdbc.Session.Style;
import dev.weir.harness.Jdk;
import org.junit.jupiter.api.Test;

/** Tests which calls are retried, as observed by the database. */
abstract class RetryContract extends DeadlineContract {
  private static final String RETRY = "retry { attempts = 3, backoff = 1ms }";

  RetryContract(Jdk jdk) {
    super(jdk);
  }

  @Test
  void retriesRolledBackAutoCommitStatement() throws Exception {
    loadJdbcRule(RETRY);

    execute(Style.PLAIN_UPDATE, createFailingInsert(2, "40001"));
    execute(Style.PREPARED, createFailingInsert(2, "40P01"));

    assertThat(inspector.getCallCount()).isEqualTo(6);
    assertThat(inspector.queryInt("select count(*) from visit")).isEqualTo(2);
  }

  @Test
  void throwsDriverExceptionAfterLastAttempt() throws Exception {
    loadJdbcRule(RETRY);

    assertThat(getFailureSqlState(createFailingInsert(9, "40001"))).isEqualTo("40001");
    assertThat(inspector.getCallCount()).isEqualTo(3);
  }

  @Test
  void doesNotRetryOtherFailures() throws Exception {
    loadJdbcRule(RETRY);

    assertThat(getFailureSqlState(createFailingInsert(9, "53200"))).isEqualTo("53200");
    assertThat(inspector.getCallCount()).isOne();
  }

  @Test
  void doesNotRetryTimedOutStatement() throws Exception {
    loadJdbcRule(RETRY + ", timeout = 30ms, limit = 2/day");

    catchSqlException(() -> execute(Style.PLAIN, backend.createSlowQuery(SLOW_QUERY_MILLIS)));

    assertThat(getFailureSqlState(backend.createSlowQuery(SLOW_QUERY_MILLIS)))
        .isNotEqualTo(REJECTED_STATE);
  }

  @Test
  void doesNotRetryInTransactionBegunByApiOrSql() throws Exception {
    loadJdbcRule(RETRY);
    String failingSql = createFailingInsert(9, "40001");
    try (Session session = database.connect()) {
      session.begin();
      assertThat(session.runRequest(failingSql)).containsExactly("40001");
      session.runRequest(Step.ROLLBACK);
    }
    try (Session session = database.connect()) {
      assertThat(session.runRequest("/* by hand */ begin", failingSql))
          .containsExactly(OK, "40001");
      session.runRequest("rollback");
    }
    assertThat(inspector.getCallCount()).isEqualTo(2);
  }

  @Test
  void doesNotRetryBatch() throws Exception {
    loadJdbcRule(RETRY);

    catchSqlException(() -> execute(Style.PREPARED_BATCH, createFailingInsert(9, "40001")));
    catchSqlException(() -> execute(Style.PLAIN_BATCH, createFailingInsert(9, "40001")));

    assertThat(inspector.getCallCount()).isEqualTo(2);
  }

  @Test
  void doesNotRetryStatementWithStreamParameter() throws Exception {
    loadJdbcRule(RETRY);
    String sql =
        "insert into visit values (" + inspector.createFailingExpression(1, "40001") + ", ?)";
    try (Session session = database.connect()) {
      assertThat(catchSqlException(() -> session.executeStreaming(sql, "once")).getSQLState())
          .isEqualTo("40001");
    }
    assertThat(inspector.getCallCount()).isOne();
  }

  @Test
  void retriesGetConnection() throws Exception {
    assumeFailuresReachTheApp();
    loadJdbcRule("on = connect, limit = 1/day");
    proxy.dropNextConnections(1);
    catchSqlException(database::connect);

    loadJdbcRule("on = connect, " + RETRY);
    proxy.dropNextConnections(2);

    assertThat(tryExecute(Style.PLAIN, INSERT_SQL)).isTrue();
  }

  @Test
  void wrongPasswordIsNeitherRetriedNorCountedAsFailure() throws Exception {
    assumeFailuresReachTheApp();
    String ruleName =
        loadJdbcRule("on = connect, limit = 2/day, breaker { consecutive-failures = 1 }, " + RETRY);
    Database unauthorizedDatabase = app.open(pool, url, "wrong");

    for (int i = 0; i < 2; i++) {
      assertThat(catchSqlException(unauthorizedDatabase::connect).getSQLState())
          .isNotEqualTo(REJECTED_STATE);
    }

    assertRejected(ruleName, unauthorizedDatabase::connect);
    unauthorizedDatabase.close();
  }

  @Test
  void timedOutAndRetriedCallsLeakNothing() throws Exception {
    new LeakChecker(this).assertNothingLeaksAfter(60);
  }

  private String createFailingInsert(int failureCount, String sqlState) {
    return "insert into visit (number) values ("
        + inspector.createFailingExpression(failureCount, sqlState)
        + ")";
  }

  private void assumeFailuresReachTheApp() {
    assumeTrue(backend.hasNetworkTimeout(), "H2's driver has delays and retries of its own");
    assumeTrue(pool != Pool.C3P0 && pool != Pool.DRUID, "the pool retries internally");
  }
}
