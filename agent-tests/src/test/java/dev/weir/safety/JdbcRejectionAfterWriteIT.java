package dev.weir.safety;

import static dev.weir.jdbc.Backend.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import com.example.fixture.safety.InboundServer.Container;
import com.example.fixture.safety.Ledger;
import com.example.fixture.safety.Payments;
import com.example.fixture.safety.Service;
import com.example.fixture.safety.Task;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.DataAccessException;

/** JDBC guards do not reject the rest of a request that has made an irreversible write. */
class JdbcRejectionAfterWriteIT extends SafetySuite {
  private static final String CREDITS = JDBC + "sql = \"*'credit'*\"\n";
  private static final String CREDIT = "insert into ledger_entry (name) values ('credit')";
  private static final String FAILING_CREDIT =
      "do $$ begin raise 'credit' using errcode = '53200'; end $$";
  private static final String ONE_PER_DAY = "limit = 1/day\n";
  private static final String BREAKER =
      "breaker { consecutive-failures = 1, open-for = 1h, max-open-for = 1h }\n";

  @BeforeEach
  void selectDatabase() throws Exception {
    useDatabase(POSTGRESQL);
  }

  static Stream<Named<Task>> listIrreversibleWrites() {
    return Stream.of(
        named("auto-commit", () -> Ledger.insert("debit")),
        named("commit", () -> Ledger.runInTransaction(() -> Ledger.insert("debit"))),
        named("POST", () -> Payments.post("/charges")));
  }

  static Stream<Named<Task>> listReversibleCalls() {
    return Stream.of(
        named("query", Ledger::countEntries),
        named("SET", () -> Ledger.execute("SET application_name = 'ledger'")),
        named("GET", () -> Payments.get("/rates")),
        named("commit of a query", () -> Ledger.runInTransaction(Ledger::countEntries)),
        named(
            "rollback",
            () -> {
              try (Connection connection = Ledger.openTransaction()) {
                Ledger.insert(connection, "debit");
                connection.rollback();
              }
            }));
  }

  /** Loads a limit on credits, and uses its only permit without adding an entry. */
  private static void loadExhaustedLimit(String settings, String... otherRules) throws Exception {
    var rules = new ArrayList<>(List.of(otherRules));
    rules.add(CREDITS + ONE_PER_DAY + settings);
    loadRules(rules.toArray(String[]::new));
    run(() -> Ledger.execute("select 'credit'"));
  }

  private static Task appendCredit(Task precedingTask) {
    return () -> {
      precedingTask.run();
      Ledger.execute(CREDIT);
    };
  }

  private static void assertRejected(Task task) {
    assertThatThrownBy(task::run)
        .rootCause()
        .isInstanceOfSatisfying(
            SQLException.class, cause -> assertThat(cause.getSQLState()).isEqualTo("53R00"));
  }

  private void assertCreditRejectedAfter(Task precedingTask) throws SQLException {
    assertRejected(() -> runInRequest(appendCredit(precedingTask)));
    assertThat(ledger.getEntries()).doesNotContain("credit");
  }

  /** Asserts that the guard rejects a credit, except in a request that has run {@code write}. */
  private void assertCreditAdmittedOnlyAfter(Task write) throws Exception {
    assertCreditRejectedAfter(() -> {});
    runInRequest(appendCredit(write));
    assertRejected(() -> runInRequest(() -> Ledger.execute(CREDIT)));
    assertThat(ledger.getEntries()).containsOnlyOnce("credit");
  }

  @ParameterizedTest
  @MethodSource("listIrreversibleWrites")
  void limitAdmitsStatementAfterWrite(Task write) throws Exception {
    loadExhaustedLimit("");

    assertCreditAdmittedOnlyAfter(write);
  }

  @ParameterizedTest
  @MethodSource("listIrreversibleWrites")
  void openBreakerAdmitsStatementAfterWrite(Task write) throws Exception {
    loadRules(CREDITS + BREAKER);
    assertThatThrownBy(() -> run(() -> Ledger.execute(FAILING_CREDIT)))
        .isInstanceOf(DataAccessException.class);

    assertCreditAdmittedOnlyAfter(write);
  }

  @ParameterizedTest
  @MethodSource("listIrreversibleWrites")
  void fullConcurrencyAdmitsStatementAfterWrite(Task write) throws Exception {
    loadRules(CREDITS + "concurrency = 1");
    ledger.execute("select pg_advisory_lock(7)");
    Future<?> permitHolder =
        startInBackground(() -> Ledger.execute("select 'credit', pg_advisory_xact_lock(7)"));
    ledger.waitUntilLockWaiters(1);

    assertCreditAdmittedOnlyAfter(write);

    ledger.execute("select pg_advisory_unlock(7)");
    permitHolder.get();
  }

  @ParameterizedTest
  @ValueSource(strings = {ONE_PER_DAY, "concurrency = 1"})
  void connectGuardAdmitsConnectionAfterWrite(String guard) throws Exception {
    loadRules(JDBC + "on = connect\n" + guard);

    runInRequest(() -> {
      try (Connection first = Ledger.openConnection()) {
        assertThatThrownBy(Ledger::openConnection)
            .isInstanceOf(SQLTransientConnectionException.class);
        Ledger.insert(first, "debit");
        Ledger.insert("pooled credit");
        try (Connection second = Ledger.openConnection()) {
          Ledger.insert(second, "unpooled credit");
        }
      }
    });

    assertEntries("debit", "pooled credit", "unpooled credit");
  }

  @Test
  void connectLimitAdmitsConnectionAfterPost() throws Exception {
    loadRules(JDBC + "on = connect\n" + ONE_PER_DAY);
    run(() -> Ledger.openConnection().close());

    runInRequest(appendCredit(() -> Payments.post("/charges")));

    assertEntries("credit");
    assertRejected(() -> runInRequest(Ledger::countEntries));
  }

  @Test
  void limitAdmitsStatementAfterWriteInMethodUnderDeadline() throws Exception {
    loadExhaustedLimit("", METHOD + "deadline = 1h");

    run(() -> Service.call(appendCredit(() -> Ledger.insert("debit"))));

    assertEntries("debit", "credit");
  }

  @Test
  void classifiesPreparedStatementsWhenOnlyRuleIsLimitWithoutSql() throws Exception {
    // Selecting the database takes the first permit.
    restartWithRule(JDBC + "limit = 4/day");
    useDatabase(POSTGRESQL);
    Task read = () -> Ledger.executePrepared("select 1");

    runInRequest(() -> {
      read.run();
      read.run();
      read.run();
      assertRejected(read);
      Ledger.executePrepared("select pg_advisory_unlock_all()");
      assertRejected(read);
      Payments.post("/charges");
      Ledger.insert("order");
    });

    assertEntries("order");
  }

  @Test
  void limitAdmitsStatementAfterWriteInServletRequest() throws Exception {
    loadExhaustedLimit("");

    runInRequest(Container.TOMCAT, appendCredit(() -> Ledger.insert("debit")));
    assertRejected(() -> runInRequest(Container.TOMCAT, () -> Ledger.execute(CREDIT)));

    assertEntries("debit", "credit");
  }

  @ParameterizedTest
  @MethodSource("listReversibleCalls")
  void limitRejectsAfterCallThatLeftNoWrite(Task precedingTask) throws Exception {
    loadExhaustedLimit("");

    assertCreditRejectedAfter(precedingTask);
  }

  @Test
  void limitRejectsAfterUncommittedWrite() throws Exception {
    loadExhaustedLimit("");
    Task transfer = appendCredit(() -> Ledger.insert("debit"));

    assertRejected(() -> runInRequest(() -> Ledger.runInTransaction(transfer)));

    assertEntries();
  }

  @Test
  void limitRejectsAfterWriteOutsideRequest() throws Exception {
    loadExhaustedLimit("");

    assertRejected(() -> run(appendCredit(() -> Ledger.insert("debit"))));

    assertEntries("debit");
  }

  @ParameterizedTest
  @ValueSource(strings = {"limit = 0/s", "breaker { force = open }"})
  void unconditionalGuardRejectsAfterWrite(String guard) throws Exception {
    loadRules(CREDITS + guard);

    assertCreditRejectedAfter(() -> Ledger.insert("debit"));
  }

  @Test
  void limitWithAfterWriteEnforceRejectsAfterWrite() throws Exception {
    loadExhaustedLimit("after-write = enforce");

    assertCreditRejectedAfter(() -> Ledger.insert("debit"));
  }

  @Test
  void limitRejectsAfterWriteUnderReadOnlyRule() throws Exception {
    loadExhaustedLimit("", JDBC + "sql = \"*'audit'*\"\n" + READ_ONLY);

    assertCreditRejectedAfter(
        () -> Ledger.execute("insert into ledger_entry (name) values ('audit')"));
  }
}
