package dev.weir.jdbc;

import static com.example.fixture.jdbc.Session.OK;
import static dev.weir.harness.LoadGenerator.runInBackground;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.jdbc.Session;
import com.example.fixture.jdbc.Session.Step;
import com.example.fixture.jdbc.Session.Style;
import dev.weir.harness.Jdk;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests the effect of a deadline on statements that no rule matches. */
abstract class DeadlineContract extends TimeoutContract {
  private static final String READ_SQL = "select count(*) from customer";

  DeadlineContract(Jdk jdk) {
    super(jdk);
  }

  @Test
  void deadlineCancelsQueryOnServerAndRejectsLaterCalls() throws Exception {
    loadRules(formatDeadlineRule("500ms"));
    try (Session session = database.connect()) {
      List<String> outcomes =
          session.runRequest(backend.createSlowQuery(SLOW_QUERY_MILLIS), Step.CLOSE, Step.CONNECT);

      assertTimeoutSqlState(outcomes.get(0));
      assertThat(outcomes).endsWith(OK, REJECTED_STATE);
      inspector.awaitNoSlowQueries();
    }
  }

  @Test
  void expiredDeadlineRejectsStatementsButNotCommitRollbackOrClose() throws Exception {
    loadRules(formatDeadlineRule("10ms"));
    try (Session session = database.connect()) {
      session.begin();
      session.execute(Style.PLAIN, "insert into customer values (1)");
      assertThat(session.runRequest(20, INSERT_SQL, Step.COMMIT))
          .containsExactly(REJECTED_STATE, OK);

      session.begin();
      session.execute(Style.PLAIN, "insert into customer values (2)");
      assertThat(
              session.runRequest(20, READ_SQL, "rollback", Step.ROLLBACK, INSERT_SQL, Step.CLOSE))
          .containsExactly(REJECTED_STATE, OK, OK, REJECTED_STATE, OK);
    }
    assertThat(inspector.getCustomerIds()).containsExactly(1);
    assertThat(inspector.getCallCount()).isZero();
  }

  @Test
  void onlyAutoCommitWriteDisablesDeadlineAndOnlyForItsRequest() throws Exception {
    loadRules(formatDeadlineRule("1s"));
    try (Session writer = database.connect();
        Session reader = database.connect();
        Session transactionSession = database.connect()) {
      transactionSession.begin();

      var writerOutcomes =
          runInBackground(() ->
              writer.runRequest(INSERT_SQL, 1000, READ_SQL, Step.CLOSE, Step.CONNECT, INSERT_SQL));
      var readerOutcomes = runInBackground(() -> reader.runRequest(READ_SQL, 1000, READ_SQL));
      var transactionOutcomes =
          runInBackground(
              () -> transactionSession.runRequest(INSERT_SQL, 1000, INSERT_SQL, Step.ROLLBACK));

      assertThat(writerOutcomes.get()).containsExactly(OK, OK, OK, OK, OK);
      assertThat(readerOutcomes.get()).containsExactly(OK, REJECTED_STATE);
      assertThat(transactionOutcomes.get()).containsExactly(OK, REJECTED_STATE, OK);
    }
    assertThat(inspector.queryInt("select count(*) from visit")).isEqualTo(2);
  }

  @Test
  void deadlineInObserveModeHasNoEffect() throws Exception {
    loadRules(formatDeadlineRule("10ms") + ", mode = observe");
    try (Session session = database.connect()) {
      assertThat(session.runRequest(backend.createSlowQuery(50), INSERT_SQL))
          .containsExactly(OK, OK);
    }
  }
}
