package dev.weir.bench;

import com.google.common.collect.Iterables;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Measures the overhead of inbound rules on a trivial server. */
final class TomcatSuite implements Suite {
  private record Protection(String name, int ruleCount, int rate) {}

  private static final String BASELINE_NAME = "bare";
  private static final int PATH_COUNT = 10_000;
  private static final int UNLIMITED_RATE = Capacity.UNLIMITED.getRate();
  private static final List<Protection> PROTECTIONS =
      List.of(
          new Protection("1 rule", 1, UNLIMITED_RATE),
          new Protection("200 rules", 200, UNLIMITED_RATE),
          new Protection("10,000 rules", 10_000, UNLIMITED_RATE),
          new Protection("rejecting everything", 1, 0));

  @Override
  public String getName() {
    return "tomcat";
  }

  @Override
  public boolean supportsJava8() {
    return true;
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws Exception {
    List<Protection> selectedProtections =
        PROTECTIONS.stream().filter(protection -> rowFilter.test(protection.name())).toList();
    try (ThroughputComparison comparison = new ThroughputComparison(runMode)) {
      comparison.addServer(BASELINE_NAME, LoadGenerator.startTomcat(createRequests(PATH_COUNT)));
      Map<String, Double> rates = measureWeirRates(comparison, runMode, selectedProtections);
      for (Protection protection : selectedProtections) {
        String workload = "Tomcat, " + protection.name();
        double weirRate = rates.get(protection.name());
        new Scorecard.Comparison(workload, "a second", weirRate, "Bare", rates.get(BASELINE_NAME))
            .recordMinRatioGoal(protection.rate() == 0 ? 1 : 0.97);
        if (protection.rate() > 0 && rowFilter.test("Sentinel " + protection.name())) {
          double sentinelPercent =
              100 * measureSentinelRatio(comparison, runMode, protection.ruleCount());
          new Scorecard.Comparison(
                  workload + ", compared with Sentinel",
                  "% of bare",
                  100 * weirRate / rates.get(BASELINE_NAME),
                  SentinelServer.TITLE,
                  sentinelPercent)
              .recordWithoutGoal();
        }
      }
    }
  }

  private static Map<String, Double> measureWeirRates(
      ThroughputComparison comparison, RunMode runMode, List<Protection> selectedProtections)
      throws Exception {
    Map<Path, LoadGenerator> loadGeneratorsByRulesFile = new HashMap<>();
    for (Protection protection : selectedProtections) {
      Path rulesFile =
          BenchmarkFiles.writeRulesFile(
              protection.ruleCount(), i -> formatRule(i, protection.rate()));
      loadGeneratorsByRulesFile.put(
          rulesFile,
          LoadGenerator.startServer(
              BenchmarkFiles.getTomcatArguments(OkServer.class),
              createRequests(protection.ruleCount()),
              protection.rate() == 0 ? 429 : 200,
              BenchmarkFiles.getAgentOption(rulesFile)));
      comparison.addServer(protection.name(), loadGeneratorsByRulesFile.get(rulesFile));
    }
    Map<String, Double> rates =
        comparison.run(
            "Tomcat returning \"ok\"",
            "Every server receives requests for 10,000 paths, each under one limit.",
            runMode.select(1, 15, 61));
    for (var entry : loadGeneratorsByRulesFile.entrySet()) {
      BenchmarkFiles.setRatesToZero(entry.getKey());
      entry.getValue().awaitStatus(Iterables.getLast(entry.getValue().requests()), 429);
    }
    selectedProtections.forEach(protection -> comparison.removeServer(protection.name()));
    return rates;
  }

  /**
   * Returns Sentinel's throughput relative to the baseline. It runs with only the baseline server,
   * because Sentinel updates its statistics even while idle.
   */
  private static double measureSentinelRatio(
      ThroughputComparison comparison, RunMode runMode, int ruleCount) throws Exception {
    LoadGenerator loadGenerator =
        LoadGenerator.startServer(
            BenchmarkFiles.getTomcatArguments(
                SentinelServer.class, "com.alibaba.csp:sentinel-web-servlet"),
            createRequests(ruleCount),
            200,
            "-D" + SentinelServer.RULE_COUNT_PROPERTY + "=" + ruleCount);
    loadGenerator.awaitStatus(
        KeepAliveConnection.encodeRequest("GET " + SentinelServer.REJECTING_PATH + "/items/1"),
        429);
    comparison.addServer("Sentinel", loadGenerator);
    Map<String, Double> rates =
        comparison.run(
            "Tomcat with Sentinel",
            "Flow rules: " + MarkdownTable.formatCell(ruleCount) + ".",
            runMode.select(1, 5, 11));
    comparison.removeServer("Sentinel");
    return rates.get("Sentinel") / rates.get(BASELINE_NAME);
  }

  static String formatRule(int serviceIndex, int rate) {
    return "inbound = \"" + OkServer.getServicePath(serviceIndex) + "/**\", limit = " + rate + "/s";
  }

  /** Returns the same number of paths, of the same length, for any {@code serviceCount}. */
  static List<byte[]> createRequests(int serviceCount) {
    return IntStream.range(0, PATH_COUNT)
        .mapToObj(i ->
            KeepAliveConnection.encodeRequest(
                "GET " + OkServer.getServicePath(i % serviceCount) + "/items/" + (PATH_COUNT + i)))
        .toList();
  }
}
