package dev.weir.bench;

import java.util.List;
import java.util.function.Predicate;

/** Measures the overhead of a JDBC rule on the cheapest possible statement. */
final class StatementSuite implements Suite {
  private static final String GUARDS = "limit = 1000000000/s, breaker = on, concurrency = 100";
  private static final String SQL_SELECTOR = ", sql = \"select*\"";
  private static final int SHORT_SQL_LENGTH = 20;
  private static final int LONG_SQL_LENGTH = 100 * 1024;

  private enum Cycle {
    EXECUTE,
    BORROW,
    BORROW_WITH_NEW_SQL
  }

  private record Row(String name, Cycle cycle, int sqlLength, String settings) {}

  private static final List<Row> ROWS =
      List.of(
          new Row("Execute 20 B", Cycle.EXECUTE, SHORT_SQL_LENGTH, ""),
          new Row("Execute 20 B, with sql", Cycle.EXECUTE, SHORT_SQL_LENGTH, SQL_SELECTOR),
          new Row("Execute 100 KB, with sql", Cycle.EXECUTE, LONG_SQL_LENGTH, SQL_SELECTOR),
          new Row("Execute 20 B, with timeout", Cycle.EXECUTE, SHORT_SQL_LENGTH, ", timeout = 30s"),
          new Row("Borrow to close 20 B", Cycle.BORROW, SHORT_SQL_LENGTH, ""),
          new Row("Borrow to close 20 B, with sql", Cycle.BORROW, SHORT_SQL_LENGTH, SQL_SELECTOR),
          new Row("Borrow to close 100 KB, with sql", Cycle.BORROW, LONG_SQL_LENGTH, SQL_SELECTOR),
          new Row(
              "Borrow to close a new 100 KB string, with sql",
              Cycle.BORROW_WITH_NEW_SQL,
              LONG_SQL_LENGTH,
              SQL_SELECTOR));

  @Override
  public String getName() {
    return "statement";
  }

  @Override
  public boolean supportsJava8() {
    return true;
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws Exception {
    // JIT-compiled code varies between JVMs by a large fraction of the measured overhead.
    int forkCount = runMode.select(1, 1, 3);
    MarkdownTable table =
        new MarkdownTable(
            "Statements",
            "A prepared `select 1` on H2 through HikariCP, under a limit, a breaker and a bulkhead; medians of "
                + forkCount
                + " interleaved JVMs.",
            "Work",
            "Without Weir, ns",
            "With, ns",
            "Added, ns",
            "Added bytes");
    for (Row row : ROWS) {
      if (rowFilter.test(row.name())) {
        double[][] medians =
            InterleavedRounds.measureMedians(
                forkCount,
                List.of(
                    () -> runBenchmark(runMode, row, false),
                    () -> runBenchmark(runMode, row, true)));
        double[] baseline = medians[0];
        double[] weirResult = medians[1];
        table.printRow(
            row.name(),
            baseline[0],
            weirResult[0],
            weirResult[0] - baseline[0],
            weirResult[1] - baseline[1]);
        if (row.cycle() == Cycle.EXECUTE && row.settings().equals(SQL_SELECTOR)) {
          new Scorecard.Comparison(
                  "H2 through HikariCP: " + row.name(), "ns", weirResult[0], "Bare", baseline[0])
              .recordMaxOverheadGoal(100);
        }
      }
    }
  }

  private static double[] runBenchmark(RunMode runMode, Row row, boolean isGuarded)
      throws Exception {
    List<String> rules =
        List.of(
            "jdbc = \"" + StatementBenchmark.ADMITTING_URL + "\", " + GUARDS + row.settings(),
            "jdbc = \"" + StatementBenchmark.REJECTING_URL + "\", limit = 0/s" + row.settings());
    JmhRunner.Score score =
        new JmhRunner(StatementBenchmark.class, runMode)
            // A driver and a pool take longer to compile than a guard does.
            .configure(options -> options.warmupIterations(runMode.select(0, 14, 14)))
            .param("borrowsConnection", row.cycle() != Cycle.EXECUTE)
            .param("copiesSql", row.cycle() == Cycle.BORROW_WITH_NEW_SQL)
            .param("sqlLength", row.sqlLength())
            .param("isGuarded", isGuarded)
            .jvmOptions(
                isGuarded
                    ? List.of(
                        BenchmarkFiles.getAgentOption(
                            BenchmarkFiles.writeRulesFile(rules.size(), rules::get)))
                    : List.of())
            .run();
    return new double[] {score.nanos(), score.bytes()};
  }
}
