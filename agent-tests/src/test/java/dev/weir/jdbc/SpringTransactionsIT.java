package dev.weir.jdbc;

import static com.example.fixture.jdbc.Database.POOL_SIZE;
import static com.example.fixture.jdbc.H2Server.PASSWORD;
import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.harness.Libraries.COMMON;
import static dev.weir.jdbc.Backend.POSTGRESQL;
import static dev.weir.jdbc.JdbcLibraries.DRIVERS;
import static dev.weir.jdbc.JdbcLibraries.MYBATIS;
import static dev.weir.jdbc.JdbcLibraries.POOLS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.fixture.jdbc.Customers;
import com.example.fixture.jdbc.SpringCustomers;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.SharedAppSuite;
import dev.weir.harness.TestHttpClient;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.TransientDataAccessException;

/** Spring's transactions and MyBatis, on HikariCP and PostgreSQL. */
class SpringTransactionsIT extends SharedAppSuite<Customers> {
  private static final String TARGET = "jdbc = \"jdbc:postgresql://*/postgres\"\n";
  private static final String SLOW_SQL = POSTGRESQL.createSlowQuery(JdbcSuite.SLOW_QUERY_MILLIS);

  private DatabaseInspector inspector;
  private List<Integer> sessionIds;

  SpringTransactionsIT() {
    super(Jdk.JDK_25, Customers.class);
  }

  @Override
  protected String getInitialRules() {
    return "rules { orders { " + TARGET + "timeout = 1h } }";
  }

  @Override
  protected List<String> getJvmArguments(Path directory) throws Exception {
    List<String> options =
        List.of(
            "-Ddatabase.url=" + POSTGRESQL.getUrl(DatabaseServers.getPostgresqlPort()),
            "-Ddatabase.password=" + PASSWORD);
    return ForkedApp.buildArguments(
        options, SpringCustomers.class, COMMON, POOLS, DRIVERS, MYBATIS);
  }

  @BeforeEach
  void fillPool() throws Exception {
    inspector = new DatabaseInspector(POSTGRESQL, DatabaseServers.getPostgresqlPort());
    loadSingleRule(TARGET + "timeout = 1h");
    app.runQuery("select 1");
    waitUntil(() -> assertThat(inspector.getSessionIds()).hasSize(POOL_SIZE));
    sessionIds = inspector.getSessionIds();
  }

  @AfterEach
  void assertNoConnectionEvicted() throws Exception {
    try (DatabaseInspector closingInspector = inspector) {
      assertThat(closingInspector.getSessionIds()).isEqualTo(sessionIds);
    }
  }

  @Test
  void rejectionRollsBackWholeTransaction() throws Exception {
    loadSingleRule(TARGET + "limit = 5/day");
    app.enrolCustomers(1, "select record_call()");

    assertThatThrownBy(() -> app.enrolCustomers(11, "select record_call()"))
        .isInstanceOf(TransientDataAccessException.class)
        .hasMessageContaining("rejected the call");

    assertThat(inspector.getCallCount()).isEqualTo(2);
    assertThat(inspector.getCustomerIds()).containsExactly(1, 2);
  }

  @Test
  void timeoutRollsBackWholeTransaction() throws Exception {
    loadSingleRule(TARGET + "sql = \"*sleep*\", timeout = 100ms");

    assertThatThrownBy(() -> app.enrolCustomers(1, SLOW_SQL))
        .isInstanceOf(DataAccessException.class);

    inspector.awaitNoSlowQueries();
    app.enrolCustomers(11, "select 1");
    assertThat(inspector.getCustomerIds()).containsExactly(11, 12);
  }

  @Test
  void retriesStatementOnlyOutsideTransaction() throws Exception {
    loadSingleRule(TARGET + "retry { attempts = 3, backoff = 1ms }");
    String query = "select " + inspector.createFailingExpression(2, "40001");

    app.runQuery(query);
    assertThatThrownBy(() -> app.enrolCustomers(1, query)).isInstanceOf(DataAccessException.class);

    assertThat(inspector.getCallCount()).isEqualTo(4);
    assertThat(inspector.getCustomerIds()).isEmpty();
  }

  @Test
  void requestDeadlineRollsBackTransaction() throws Exception {
    loadSingleRule("inbound = \"/enrol\", deadline = 1s");

    assertThat(
            TestHttpClient.forPort(app.getPort())
                .getStatus("/enrol?" + SLOW_SQL.replace(" ", "%20")))
        .isEqualTo(500);

    inspector.awaitNoSlowQueries();
    assertThat(inspector.getCustomerIds()).isEmpty();
  }
}
