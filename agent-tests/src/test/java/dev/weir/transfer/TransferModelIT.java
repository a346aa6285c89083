package dev.weir.transfer;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.partitioningBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.example.fixture.transfer.Database;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs a transfer application under generated rules, failures and delays, and checks the safety
 * invariants against the contents of its database and payment service.
 *
 * <p>System properties:
 *
 * <ul>
 *   <li>{@code transfer.cases}: the number of cases, over all three databases
 *   <li>{@code transfer.seed}: the seed from which the cases' seeds are drawn
 *   <li>{@code transfer.case}: the seed of the only case to run, as a failure prints it
 * </ul>
 *
 * <p>A seed determines a case's database, rules and steps. It does not determine thread scheduling
 * or which attempts a {@code fault} selects.
 */
class TransferModelIT {
  static final String CASE_PROPERTY = "transfer.case";

  private static final int DEFAULT_CASE_COUNT = 450;
  private static final int CASES_PER_RELOAD = 50;
  private static final int MAX_REPORTED_CASES = 10;

  private static final Long SINGLE_CASE_SEED = Long.getLong(CASE_PROPERTY);
  private static final int CASE_COUNT = Integer.getInteger("transfer.cases", DEFAULT_CASE_COUNT);
  private static final long RUN_SEED = Long.getLong("transfer.seed", 1);

  // The duration grows with transfer.cases. CaseRunner bounds each transfer.
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  @ParameterizedTest
  @EnumSource
  void preservesSafetyInvariants(Database product, @TempDir Path directory) throws Exception {
    List<TestCase> testCases = generateCases(product);
    assumeFalse(testCases.isEmpty(), "No case selects " + product);

    var results = new LinkedHashMap<TestCase, List<TransferResult>>();
    var resourceFailures = new ArrayList<String>();
    AppliedWrites appliedWrites;
    try (var database = new TestDatabase(product, directory);
        var paymentStub = new PaymentStub()) {
      try (var runner = new CaseRunner(directory, database, paymentStub)) {
        for (List<TestCase> batch : splitIntoBatches(testCases)) {
          results.putAll(runner.runBatch(batch));
          resourceFailures.addAll(runner.findResourceFailures());
          if (!resourceFailures.isEmpty()) {
            break;
          }
        }
        runner.killApplication().ifPresent(resourceFailures::add);
      }
      appliedWrites =
          new AppliedWrites(
              database.readBalances(), database.readEntryCounts(), paymentStub.getChargedAmounts());
    }

    List<CaseReport> failedCases =
        results.entrySet().stream()
            .map(entry -> new CaseReport(entry.getKey(), entry.getValue(), appliedWrites))
            .filter(report -> !report.getViolationKinds().isEmpty())
            .toList();
    Map<Coverage, Long> coverage =
        Coverage.countTransfers(results.values().stream().flatMap(List::stream).toList());
    String summary =
        "%s, seed %d: %d of %d cases failed %s; resource failures %s; transfers by behavior %s"
            .formatted(
                product,
                RUN_SEED,
                failedCases.size(),
                results.size(),
                countCasesByViolation(failedCases),
                resourceFailures,
                coverage);
    System.out.println(summary);

    assertThat(failedCases.size() + resourceFailures.size())
        .withFailMessage(() -> summary + "\n" + formatReports(failedCases))
        .isZero();
    if (SINGLE_CASE_SEED == null && CASE_COUNT >= DEFAULT_CASE_COUNT) {
      assertThat(coverage).as("transfers by behavior").doesNotContainValue(0L);
    }
  }

  private static List<TestCase> generateCases(Database product) {
    LongStream seeds =
        SINGLE_CASE_SEED == null
            ? new SplittableRandom(RUN_SEED).longs(CASE_COUNT)
            : LongStream.of(SINGLE_CASE_SEED);
    return seeds
        .filter(seed -> TestCase.selectDatabase(seed) == product)
        .mapToObj(TestCase::generate)
        .toList();
  }

  /**
   * The cases that have only method rules come first, in batches of their own. The agent must track
   * their JDBC and HTTP calls although no rule has named those yet.
   */
  private static List<List<TestCase>> splitIntoBatches(List<TestCase> testCases) {
    Map<Boolean, List<TestCase>> groups =
        testCases.stream().collect(partitioningBy(TestCase::hasOnlyMethodRules));
    return Stream.of(groups.get(true), groups.get(false))
        .flatMap(group -> group.stream().gather(Gatherers.windowFixed(CASES_PER_RELOAD)))
        .toList();
  }

  private static Map<Violation.Kind, Long> countCasesByViolation(List<CaseReport> reports) {
    return reports.stream()
        .flatMap(report -> report.getViolationKinds().stream())
        .collect(groupingBy(Function.identity(), TreeMap::new, counting()));
  }

  /** Describes the first few cases of each combination of violations. */
  private static String formatReports(List<CaseReport> reports) {
    return reports.stream().collect(groupingBy(CaseReport::getViolationKinds)).values().stream()
        .flatMap(group -> group.stream().limit(MAX_REPORTED_CASES))
        .map(CaseReport::toString)
        .collect(joining("\n"));
  }
}
