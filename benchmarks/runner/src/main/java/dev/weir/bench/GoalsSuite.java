package dev.weir.bench;

import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Runs the rows of other suites that have a performance goal. Its row filter selects suites by
 * name.
 */
final class GoalsSuite implements Suite {
  private record Selection(Suite suite, String rowPattern) {}

  private static final List<Selection> SELECTIONS =
      List.of(
          new Selection(new GuardSuite(1), ""),
          new Selection(new GuardSuite(2), "^(limit|breaker)$"),
          new Selection(new KeyedSuite(), "^(100|1000000)$"),
          new Selection(new TomcatSuite(), ""),
          new Selection(new ClientSuite(), ""),
          new Selection(new StatementSuite(), "^Execute .*with sql"),
          new Selection(new StartUpSuite(true), "^(tomcat|shop|storefront)$"),
          new Selection(new ReloadSuite(), ""));

  @Override
  public String getName() {
    return "goals";
  }

  @Override
  public boolean supportsJava8() {
    return true;
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws Exception {
    for (Selection selection : SELECTIONS) {
      if (rowFilter.test(selection.suite().getName())) {
        Bench.runSuite(
            selection.suite(), runMode, Pattern.compile(selection.rowPattern()).asPredicate());
      }
    }
  }
}
