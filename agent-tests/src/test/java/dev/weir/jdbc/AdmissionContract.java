package dev.weir.jdbc;

import static dev.weir.harness.LoadGenerator.countAdmitted;
import static dev.weir.harness.LoadGenerator.runInBackground;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.jdbc.Session;
import com.example.fixture.jdbc.Session.Style;
import dev.weir.harness.Jdk;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Tests rate limits, bulkheads, circuit breakers and fault injection on statements and connections.
 */
abstract class AdmissionContract extends JdbcSuite {
  AdmissionContract(Jdk jdk) {
    super(jdk);
  }

  @Test
  void admitsExactlyTheLimitUnderConcurrentLoad() throws Exception {
    loadJdbcRule("limit = 12/day");

    assertThat(countAdmitted(24, () -> tryExecute(Style.PREPARED, INSERT_SQL))).isEqualTo(12);
    assertThat(inspector.getCallCount()).isEqualTo(12);
  }

  @Test
  void countsEachStatementOnceInEveryExecutionStyle() throws Exception {
    int statementCount = Style.values().length + 1;
    for (String handling : List.of("", ", timeout = 1h, retry = 3")) {
      String ruleName = loadJdbcRule("limit = " + statementCount + "/day" + handling);
      int initialCallCount = inspector.getCallCount();
      try (Session session = database.connect()) {
        session.callProcedure("record_procedure_call()");
        for (Style style : Style.values()) {
          session.execute(style, INSERT_SQL);
        }

        assertRejected(ruleName, () -> session.callProcedure("record_procedure_call()"));
        for (Style style : Style.values()) {
          assertRejected(ruleName, () -> session.execute(style, INSERT_SQL));
        }
      }
      assertThat(inspector.getCallCount() - initialCallCount).isEqualTo(statementCount);
    }
  }

  @Test
  void doesNotGuardExcludedDatabase() throws Exception {
    loadSingleRule("jdbc = \"*\", limit = 0/s\n" + formatTarget().replace("jdbc =", "except ="));

    assertThat(tryExecute(Style.PLAIN, INSERT_SQL)).isTrue();
  }

  @Test
  void sqlPatternIgnoresCaseWhitespaceAndLeadingComments() throws Exception {
    String ruleName = loadJdbcRule("sql = \"delete from visit*\", limit = 0/s");

    try (Session session = database.connect()) {
      for (Style style : Style.values()) {
        assertRejected(
            ruleName,
            () -> session.execute(style, "/* nightly */ DELETE\n  FROM visit WHERE number < 0"));
        session.execute(style, INSERT_SQL);
      }
    }
  }

  @Test
  void reloadAppliesToAlreadyPreparedStatement() throws Exception {
    loadJdbcRule("sql = \"delete*\", limit = 0/s");
    try (Session session = database.connect()) {
      session.execute(Style.REUSED, INSERT_SQL);

      String ruleName = loadJdbcRule("sql = \"insert*\", limit = 0/s");

      assertRejected(ruleName, () -> session.execute(Style.REUSED, INSERT_SQL));
    }
  }

  @Test
  void rejectionCommitsNothingAndLeavesTransactionUsable() throws Exception {
    String ruleName = loadJdbcRule("sql = \"delete*\", limit = 0/s");
    try (Session session = database.connect()) {
      session.begin();
      session.execute(Style.PLAIN, "insert into customer values (1)");

      assertRejected(ruleName, () -> session.execute(Style.PREPARED, "delete from customer"));

      assertThat(inspector.getCustomerIds()).isEmpty();
      session.execute(Style.PLAIN, "insert into customer values (2)");
      session.commit();
    }
    assertThat(inspector.getCustomerIds()).containsExactly(1, 2);
  }

  @Test
  void neverRejectsCommitOrRollbackEvenAsSql() throws Exception {
    loadJdbcRule("limit = 2/day");
    try (Session session = database.connect()) {
      session.begin();
      session.execute(Style.PLAIN, "insert into customer values (1)");
      session.execute(Style.PLAIN, "commit");
      session.execute(Style.PLAIN, "insert into customer values (2)");
      session.execute(Style.PLAIN, "/* undo */ ROLLBACK");
      session.commit();
    }
    assertThat(inspector.getCustomerIds()).containsExactly(1);
  }

  @Test
  void driverInternalStatementsAreNeitherRejectedNorCounted() throws Exception {
    loadJdbcRule("limit = 1/day");
    try (Session session = database.connect()) {
      session.readMetadata();
      session.execute(Style.PLAIN, INSERT_SQL);
      session.readMetadata();
    }
    assertThat(inspector.getCallCount()).isOne();
  }

  @Test
  void statementHoldsPermitUntilItReturns() throws Exception {
    loadJdbcRule("concurrency = 1");
    inspector.acquireLock();
    var holder = runInBackground(() -> tryExecute(Style.PREPARED, DatabaseInspector.BLOCKING_SQL));
    inspector.awaitBlockedStatements(1);

    assertThat(tryExecute(Style.PLAIN, INSERT_SQL)).isFalse();
    inspector.releaseLock();

    assertThat(holder.get()).isTrue();
    assertThat(tryExecute(Style.PLAIN, INSERT_SQL)).isTrue();
  }

  @Test
  void onConnectCountsEachConnectionOnce() throws Exception {
    for (String handling : List.of("", ", timeout = 1h, retry = 3")) {
      loadJdbcRule("on = connect, limit = 6/day" + handling);

      assertThat(countAdmitted(12, () -> tryExecute(Style.PLAIN, INSERT_SQL))).isEqualTo(6);
    }
  }

  @Test
  void onConnectHoldsPermitUntilCloseAndReleasesItOnce() throws Exception {
    for (String handling : List.of("", ", timeout = 1h")) {
      String ruleName = loadJdbcRule("on = connect, concurrency = 1" + handling);

      for (int round = 0; round < 2; round++) {
        Session session = database.connect();
        try (session) {
          session.execute(Style.PLAIN, INSERT_SQL);
          assertRejected(ruleName, database::connect);
        }
        session.close();
      }
    }
  }

  @Test
  void constraintSyntaxAndDataErrorsDoNotCountAsFailures() throws Exception {
    loadJdbcRule("breaker { consecutive-failures = 1, " + STAY_OPEN_SETTINGS + " }");

    assertThat(getFailureSqlState("insert into customer values (20), (20)")).startsWith("23");
    assertThat(getFailureSqlState("selekt")).startsWith("42");
    assertThat(getFailureSqlState("insert into customer values (99999999999)")).startsWith("22");
    assertThat(tryExecute(Style.PLAIN, INSERT_SQL)).isTrue();
  }

  @Test
  void resourceExhaustionErrorsOpenBreaker() throws Exception {
    loadJdbcRule("breaker { consecutive-failures = 2, " + STAY_OPEN_SETTINGS + " }");
    String exhaustionSql = "select " + inspector.createFailingExpression(9, "53200");

    assertThat(getFailureSqlState(exhaustionSql)).isEqualTo("53200");
    assertThat(getFailureSqlState(exhaustionSql)).isEqualTo("53200");
    assertThat(tryExecute(Style.PLAIN, INSERT_SQL)).isFalse();
  }

  @Test
  void injectedFaultFailsStatementWithoutSendingItAndOpensBreaker() throws Exception {
    loadJdbcRule(
        formatFaultInjection("error = true")
            + "breaker { consecutive-failures = 1, "
            + STAY_OPEN_SETTINGS
            + " }");

    assertThat(getFailureSqlState(INSERT_SQL)).isEqualTo(INJECTED_FAULT_STATE);
    assertThat(getFailureSqlState(INSERT_SQL)).isEqualTo(REJECTED_STATE);
    assertThat(inspector.getCallCount()).isZero();
  }

  @Test
  void injectedFaultFailsGetConnection() throws Exception {
    loadJdbcRule(formatFaultInjection("error = true") + "on = connect");

    assertThat(catchSqlException(database::connect).getSQLState()).isEqualTo(INJECTED_FAULT_STATE);
    assertThat(inspector.getSessionIds()).isEmpty();
  }

  @Test
  void injectedDelayTriggersTimeout() throws Exception {
    for (String onSetting : List.of("", "on = connect")) {
      loadJdbcRule(formatFaultInjection("delay = 2min") + "timeout = 20ms\n" + onSetting);

      assertThat(getFailureSqlState(INSERT_SQL)).isEqualTo(TIMED_OUT_STATE);
    }
    assertThat(inspector.getCallCount()).isZero();
  }
}
