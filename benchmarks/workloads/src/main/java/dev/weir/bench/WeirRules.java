package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;

/** Replaces the rules on {@link App}'s methods, from inside a JVM that runs with the agent. */
final class WeirRules {
  static final String NAME = "Weir";

  static final String RULES_FILE_PROPERTY = "bench.rules";
  private static final String ADMIT_ALL = "limit = 1000000/s";
  private static final String REJECT_ALL = "limit = 0/s";

  /** The initial rule of a fork: every method of {@link App} is woven and rejects all calls. */
  static final String INITIAL_RULE = formatRule("*", REJECT_ALL);

  private static int reloadCount;

  private WeirRules() {}

  /**
   * Replaces the rules with a new one, and waits until it is active. To detect that, each reload
   * also toggles {@link App#marker} between rejecting and admitting.
   */
  static void replaceRule(String methodName, String guards) {
    boolean markerRejects = ++reloadCount % 2 == 0;
    checkState(
        BenchmarkChecks.isRejected(App::marker) != markerRejects,
        "the agent is not guarding this JVM");
    Path rulesFile = Paths.get(System.getProperty(RULES_FILE_PROPERTY));
    String rules =
        String.format(
            "rules { guard%1$s { %2$s }, marker%1$s { %3$s } }",
            reloadCount,
            formatRule(methodName, guards),
            formatRule("marker", markerRejects ? REJECT_ALL : ADMIT_ALL));
    try {
      Files.move(
          Files.write(Paths.get(rulesFile + ".next"), rules.getBytes(UTF_8)),
          rulesFile,
          StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    BenchmarkChecks.waitUntil(
        "the agent loaded " + rules,
        () -> BenchmarkChecks.isRejected(App::marker) == markerRejects);
  }

  private static String formatRule(String methodName, String guards) {
    return "method = \"" + App.class.getName() + "." + methodName + "\", " + guards;
  }
}
