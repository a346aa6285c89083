package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Throwables;
import dev.weir.harness.Jdk;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Prints benchmark results as Markdown. Usage, from the project root: {@code Bench [--quick |
 * --smoke] [--jdks=8,17,25] [SUITE[:REGEX]]...}, where {@code REGEX} selects rows by their first
 * column. The default suite is {@code goals}.
 */
public final class Bench {
  private static final String JDKS_OPTION = "--jdks=";
  private static final List<Suite> SUITES =
      List.of(
          new GoalsSuite(),
          new GuardSuite(1, 2),
          new KeyedSuite(),
          new FloodSuite(),
          new MatchingSuite(),
          new RequestSuite(),
          new LargeAppSuite(),
          new ClientSuite(),
          new StatementSuite(),
          new EtcdSuite(),
          new DiscoverSuite(),
          new StartUpSuite(false),
          new TomcatSuite(),
          new ReloadSuite(),
          new AdminSuite(),
          new TimeoutSuite(),
          new RetrySuite(),
          new RedisSuite(),
          new FleetSuite(),
          new HungDependencySuite(),
          new SimulationSuite(),
          new OverloadSuite());

  private static final List<String> FAILED_SUITES = new ArrayList<>();

  private Bench() {}

  public static void main(String[] args) throws Exception {
    RunMode runMode = RunMode.FULL;
    List<Jdk> jdks = parseJdks(Integer.toString(Runtime.version().feature()));
    Map<Suite, String> rowPatternsBySuite = new LinkedHashMap<>();
    for (String argument : args) {
      switch (argument) {
        case "--quick" -> runMode = RunMode.QUICK;
        case "--smoke" -> runMode = RunMode.SMOKE;
        default -> {
          if (argument.startsWith(JDKS_OPTION)) {
            jdks = parseJdks(argument.substring(JDKS_OPTION.length()));
          } else {
            String[] parts = argument.split(":", 2);
            rowPatternsBySuite.put(findSuite(parts[0]), parts.length > 1 ? parts[1] : "");
          }
        }
      }
    }
    if (rowPatternsBySuite.isEmpty()) {
      rowPatternsBySuite.put(findSuite("goals"), "");
    }
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly)));

    System.out.printf(
        "%s, %d cores; %s run%n",
        SystemInfo.getCpuModel(),
        Runtime.getRuntime().availableProcessors(),
        runMode.name().toLowerCase(Locale.ROOT));
    for (Jdk jdk : jdks) {
      TargetJdk.select(jdk);
      System.out.printf("%n## JDK %d, in %s%n", jdk.version, jdk.getHome());
      for (var selection : rowPatternsBySuite.entrySet()) {
        runSuite(selection.getKey(), runMode, Pattern.compile(selection.getValue()).asPredicate());
      }
    }
    Scorecard.print();
    checkState(FAILED_SUITES.isEmpty(), "these suites failed: %s", FAILED_SUITES);
  }

  /**
   * Runs {@code suite}. A failure is recorded instead of thrown, so the remaining suites still run.
   */
  static void runSuite(Suite suite, RunMode runMode, Predicate<String> rowFilter) {
    if (TargetJdk.getVersion() < 25 && !suite.supportsJava8()) {
      System.out.printf("%nSkipped: `%s` requires JDK 25.%n", suite.getName());
      return;
    }
    long startNanos = System.nanoTime();
    try {
      suite.run(runMode, rowFilter);
    } catch (Exception e) {
      System.err.print(Throwables.getStackTraceAsString(e));
      FAILED_SUITES.add(suite.getName() + " on JDK " + TargetJdk.getVersion());
    }
    System.err.printf(
        "%n(%s took %.0f s)%n", suite.getName(), (System.nanoTime() - startNanos) / 1e9);
  }

  private static List<Jdk> parseJdks(String versions) {
    return Arrays.stream(versions.split(",", -1))
        .map(version -> Jdk.valueOf("JDK_" + version))
        .toList();
  }

  private static Suite findSuite(String name) {
    return SUITES.stream()
        .filter(suite -> suite.getName().equals(name))
        .findAny()
        .orElseThrow(() ->
            new IllegalArgumentException(
                "no suite '"
                    + name
                    + "'; choose from "
                    + SUITES.stream().map(Suite::getName).toList()));
  }
}
