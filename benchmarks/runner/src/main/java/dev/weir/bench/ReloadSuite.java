package dev.weir.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.function.Predicate;

/**
 * Measures how soon a change to all of 1,000 rules is active, and its effect on request latency.
 */
final class ReloadSuite implements Suite {
  private static final int RULE_COUNT = 1000;
  private static final byte[] PROBE_REQUEST =
      KeepAliveConnection.encodeRequest("GET " + OkServer.getServicePath(RULE_COUNT - 1));

  /** The goal for how much a reload may add to the maximum request latency. */
  private static final int MAX_ADDED_LATENCY_MILLIS = 50;

  @Override
  public String getName() {
    return "reload";
  }

  @Override
  public boolean supportsJava8() {
    return true;
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws Exception {
    int reloadCount = runMode.select(1, 3, 8);
    var activationMillis = new DoubleSummaryStatistics();
    var reloadLatencyMillis = new DoubleSummaryStatistics();
    var baselineLatencyMillis = new DoubleSummaryStatistics();
    Path rulesFile = writeRulesVersion(0);
    try (LoadGenerator loadGenerator =
        LoadGenerator.startTomcat(
            TomcatSuite.createRequests(RULE_COUNT - 1), BenchmarkFiles.getAgentOption(rulesFile))) {
      loadGenerator.runFor(runMode.select(50, 4000, 5000));
      for (int version = 1; version <= reloadCount; version++) {
        ReloadTiming timing =
            ReloadTiming.measureUnderLoad(
                loadGenerator,
                writeRulesVersion(version),
                rulesFile,
                PROBE_REQUEST,
                version % 2 == 0 ? 200 : 429);
        activationMillis.accept(timing.activationMillis());
        reloadLatencyMillis.accept(timing.maxLatencyMillis());
        baselineLatencyMillis.accept(loadGenerator.runFor(timing.getLoadDurationMillis())[2]);
      }
    }
    new MarkdownTable(
            "Reloading 1,000 rules under load",
            "%d saves, from the JVM's first, that each change every rule, while %d connections keep Tomcat busy. Each is followed by as long with no reload."
                .formatted(reloadCount, LoadGenerator.CONNECTION_COUNT),
            "Takes effect, mean ms",
            "Takes effect, worst ms",
            "Longest request, ms",
            "Longest with no reload, ms")
        .printRow(
            activationMillis.getAverage(),
            activationMillis.getMax(),
            reloadLatencyMillis.getMax(),
            baselineLatencyMillis.getMax());
    String rowPrefix = "Reload of 1,000 rules under load: ";
    new Scorecard.Comparison(
            rowPrefix + "in force, at worst", "ms", activationMillis.getMax(), "One second", 1000)
        .recordMaxRatioGoal(1);
    new Scorecard.Comparison(
            rowPrefix + "longest request",
            "ms",
            reloadLatencyMillis.getMax(),
            "No reload",
            baselineLatencyMillis.getMax())
        .recordMaxOverheadGoal(MAX_ADDED_LATENCY_MILLIS);
  }

  /**
   * Writes rules whose rates all differ from the previous version's. In odd versions, the last rule
   * rejects every request.
   */
  private static Path writeRulesVersion(int version) throws IOException {
    return BenchmarkFiles.writeRulesFile(
        RULE_COUNT,
        i ->
            TomcatSuite.formatRule(
                i,
                i == RULE_COUNT - 1 && version % 2 == 1
                    ? 0
                    : Capacity.UNLIMITED.getRate() - version));
  }
}
