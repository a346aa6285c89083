package dev.weir.jdbc;

import static com.example.fixture.jdbc.Database.POOL_SIZE;
import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.harness.LoadGenerator.countAdmitted;
import static dev.weir.harness.LoadGenerator.runInBackground;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.jdbc.Pool;
import com.example.fixture.jdbc.Session.Style;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Makes calls that time out or are retried, then checks for leaked connections, threads and
 * permits.
 */
record LeakChecker(JdbcSuite suite) {
  /** The timer and the watcher, then the pools for aborts, cancels and other work. */
  private static final int MAX_AGENT_THREADS =
      2 + 4 + 16 + Math.max(8, Runtime.getRuntime().availableProcessors());

  void assertNothingLeaksAfter(int callCount) throws Exception {
    String target = suite.formatTarget();
    String bulkhead = "concurrency { max = " + POOL_SIZE + ", wait = 1min }";
    suite.loadRules(
        target + bulkhead,
        target + bulkhead + ", on = connect",
        target + "sql = \"*sleep*\", timeout = 5ms",
        target
            + "sql = \"*fail_until_period_ends*\", retry { attempts = 2, backoff = 1ms, budget = 100% }");
    String slowSql = suite.backend.createSlowQuery(JdbcSuite.SLOW_QUERY_MILLIS);
    String flakySql = "select " + suite.inspector.createFailingExpression(1_000_000, "40001");
    AtomicInteger callIndex = new AtomicInteger();

    int timedOutCount =
        countAdmitted(
            callCount,
            () -> {
              String sql = callIndex.getAndIncrement() % 2 == 0 ? slowSql : flakySql;
              return !"40001".equals(suite.getFailureSqlState(sql));
            });

    assertThat(timedOutCount).isEqualTo(callCount / 2);
    assertThat(suite.inspector.getCallCount())
        .as("attempts")
        .isBetween(callCount * 3 / 4, callCount);
    suite.inspector.awaitNoSlowQueries();
    int maxPooledConnections = suite.pool == Pool.NONE ? 0 : POOL_SIZE;
    waitUntil(() ->
        assertThat(suite.inspector.getSessionIds()).hasSizeLessThanOrEqualTo(maxPooledConnections));
    waitUntil(() ->
        assertThat(suite.proxy.getOpenConnectionCount())
            .as("sockets")
            .isLessThanOrEqualTo(maxPooledConnections));
    assertThat(suite.getThreadNames())
        .filteredOn(name -> name.startsWith("weir-"))
        .hasSizeBetween(1, MAX_AGENT_THREADS);
    assertAllPermitsAndConnectionsReleased();
  }

  private void assertAllPermitsAndConnectionsReleased() throws Exception {
    suite.inspector.acquireLock();
    List<Future<Boolean>> holders =
        Stream.generate(() ->
                runInBackground(
                    () -> suite.tryExecute(Style.PLAIN, DatabaseInspector.BLOCKING_SQL)))
            .limit(POOL_SIZE)
            .toList();
    suite.inspector.awaitBlockedStatements(POOL_SIZE);
    suite.inspector.releaseLock();
    for (Future<Boolean> holder : holders) {
      assertThat(holder.get()).isTrue();
    }
  }
}
