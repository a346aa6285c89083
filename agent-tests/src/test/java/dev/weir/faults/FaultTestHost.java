package dev.weir.faults;

import static dev.weir.harness.Awaits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.faults.CallResult;
import com.example.fixture.faults.FaultTargetApp;
import com.example.fixture.faults.FaultTargetAppImpl;
import com.example.fixture.faults.JobBehavior;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import dev.weir.harness.ProcessOutput;
import dev.weir.harness.TestHttpClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Runs a {@link FaultTargetApp} under rules that have one permit of each kind, so that any leaked
 * permit causes rejections.
 */
final class FaultTestHost implements AutoCloseable {
  static final String GLOBAL_SETTINGS = "admin { port = 0 }\n";

  final FaultTargetApp targetApp;
  final ProcessOutput log;
  private final Path rulesFile;
  private final ForkedApp<FaultTargetApp> app;
  private final TestHttpClient adminClient;
  private int rulesVersion;

  private FaultTestHost(Jdk jdk, Path rulesFile, List<String> agentOptions) throws Exception {
    this.rulesFile = Files.writeString(rulesFile, GLOBAL_SETTINGS + "rules {}");
    var options = new ArrayList<>(agentOptions);
    options.addAll(List.of(ForkedApp.SHORT_DEBOUNCE_OPTION, "-Dsun.net.httpserver.nodelay=true"));
    var arguments =
        ForkedApp.buildArguments(options, FaultTargetAppImpl.class, CallScenario.LIBRARIES);
    app =
        new ForkedApp<>(
            Jvm.start(jdk, rulesFile.getParent(), Map.of(), arguments), FaultTargetApp.class);
    targetApp = app.remote;
    log = app.jvm.err;
    adminClient = new TestHttpClient(log.awaitEntry("admin page at ").replaceAll(".* at |/$", ""));
  }

  static FaultTestHost startWithStandardAgent(Jdk jdk, Path directory) throws Exception {
    Path rulesFile = directory.resolve("rules.conf");
    return new FaultTestHost(jdk, rulesFile, List.of(Jvm.createAgentOption(rulesFile)));
  }

  static FaultTestHost startWithInstrumentedAgent(Path directory) throws Exception {
    Path rulesFile = directory.resolve("rules.conf");
    return new FaultTestHost(
        Jdk.JDK_17, rulesFile, InstrumentedAgentJar.createJvmOptions(directory, rulesFile));
  }

  void loadRules(String rules) throws IOException, InterruptedException {
    app.reloadRules(rulesFile, GLOBAL_SETTINGS + "rules {\n" + rules + "}");
  }

  /** Like {@link #loadRules}, but does not wait for the reload, which may fail. */
  void writeRules(String rules) throws IOException {
    Path tempFile = rulesFile.resolveSibling("next.tmp");
    Files.writeString(tempFile, GLOBAL_SETTINGS + "rules {\n" + rules + "}");
    Files.move(tempFile, rulesFile, StandardCopyOption.ATOMIC_MOVE);
  }

  /**
   * Loads one admitting guard of each kind, plus a rule with {@code lastRuleSettings}. The rule
   * names are new, so all state is reset.
   */
  void loadScenarioRules(CallScenario scenario, String lastRuleSettings)
      throws IOException, InterruptedException {
    rulesVersion++;
    String keySetting = "per = header.X-Tenant";
    loadRules(
        scenario.formatRule(
                "common" + rulesVersion,
                "limit = 1000000/s, concurrency = 1\n"
                    + "breaker { min-calls = 1000000, consecutive-failures = off }")
            + scenario.formatRule(
                "keyed" + rulesVersion,
                "limit { rate = 1000000/s, %1$s }, concurrency { max = 1, %1$s }"
                        .formatted(keySetting)
                    + "\nunless { header.X-Exempt = yes }")
            + scenario.formatRule(
                "found" + rulesVersion, "concurrency { max = auto, floor = 1, ceiling = 1 }")
            + (lastRuleSettings.isEmpty()
                ? ""
                : scenario.formatRule("last" + rulesVersion, lastRuleSettings)));
  }

  MetricsSnapshot scrapeMetrics() throws IOException, InterruptedException {
    return MetricsSnapshot.scrape(adminClient);
  }

  /** Returns the number of calls that the rules have admitted or rejected. */
  private long getDecisionCount(MetricsSnapshot metrics) {
    return metrics.sumSeries("weir_calls_total", "common" + rulesVersion)
        + metrics.sumSeries("weir_refused_total");
  }

  void assertRecovered(CallScenario scenario, GuardStage stage) throws Exception {
    assertRecovered(scenario, stage, scrapeMetrics(), 0);
  }

  /**
   * Asserts that the next call on the same threads is guarded and finds every permit free. Scraping
   * dominates the run time, so one scrape may cover several calls.
   *
   * @param maxAttemptsSinceScrape the maximum number of attempts since {@code before} was scraped,
   *     guarded or not
   */
  MetricsSnapshot assertRecovered(
      CallScenario scenario, GuardStage stage, MetricsSnapshot before, int maxAttemptsSinceScrape) {
    MetricsSnapshot[] latestMetrics = {before};
    long[] maxDecisionCount = {getDecisionCount(before) + maxAttemptsSinceScrape};
    waitUntil(() -> {
      CallResult nextResult = targetApp.call(scenario.callTypeName, JobBehavior.SUCCEED);
      long previousDecisionCount = maxDecisionCount[0];
      latestMetrics[0] = scrapeMetrics();
      maxDecisionCount[0] = getDecisionCount(latestMetrics[0]);
      assertThat(
              stage == GuardStage.REJECTING
                  ? stage.matchesGuardedResult(nextResult)
                  : nextResult.text.equals("done"))
          .as("result of the next call: %s", nextResult)
          .isTrue();
      assertThat(maxDecisionCount[0])
          .as("calls that were guarded")
          .isGreaterThan(previousDecisionCount);
      assertThat(latestMetrics[0].sumSeries("weir_in_flight")).as("calls in flight").isZero();
    });
    return latestMetrics[0];
  }

  @Override
  public void close() {
    log.ignoreEntries("weir - ");
    app.close();
  }
}
