package dev.weir.faults;

import static dev.weir.harness.Awaits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.faults.SoakApp;
import com.example.fixture.faults.SoakAppImpl;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import dev.weir.harness.ServerProcess;
import dev.weir.harness.TestHttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs every guard on every call scenario for {@code -Dsoak.seconds}, and prints the measurements.
 */
@Tag("soak")
@Timeout(value = 1, unit = TimeUnit.DAYS)
class SoakIT {
  private static final int DURATION_SECONDS = Integer.getInteger("soak.seconds", 1200);
  private static final int SAMPLE_COUNT = 20;
  private static final String REDIS_SERVER = "/usr/bin/redis-server";
  private static final int REDIS_UP_SECONDS = 10;
  private static final int REDIS_CYCLE_SECONDS = 15;

  /** With 15 scenarios, this gives 300 calls per second. */
  private static final int BURST_SIZE = 3;

  private static final int PERIOD_MILLIS = 150;

  private final SoftAssertions softly = new SoftAssertions();
  private final List<SoakApp.ResourceUsage> samples = new ArrayList<>();

  @Test
  void resourceUsageIsStableAndMetricsMatchCallCounts(@TempDir Path directory) throws Exception {
    ServerProcess.requireProgram(Path.of(REDIS_SERVER), "redis-server");
    int redisPort = ServerProcess.findFreePort();
    Path rulesFile =
        Files.writeString(directory.resolve("rules.conf"), SoakRules.formatRules(0, redisPort));
    var options =
        List.of(
            ForkedApp.SHORT_DEBOUNCE_OPTION,
            "-XX:+UseSerialGC",
            "-Dsun.net.httpserver.nodelay=true",
            Jvm.createAgentOption(rulesFile));
    var arguments = ForkedApp.buildArguments(options, SoakAppImpl.class, CallScenario.LIBRARIES);
    try (var app =
        new ForkedApp<>(Jvm.start(Jdk.JDK_17, directory, Map.of(), arguments), SoakApp.class)) {
      var adminClient =
          new TestHttpClient(app.jvm.err.awaitEntry("admin page at ").replaceAll(".* at |/$", ""));
      app.remote.startCalls(
          Stream.of(CallScenario.values()).map(scenario -> scenario.callTypeName).toList(),
          BURST_SIZE,
          PERIOD_MILLIS);
      runReloadsAndOutages(app, adminClient, rulesFile, redisPort);
      var counts = app.remote.stopCalls();
      waitUntil(() ->
          assertThat(MetricsSnapshot.scrape(adminClient).sumSeries("weir_in_flight")).isZero());

      MetricsSnapshot metrics = MetricsSnapshot.scrape(adminClient);
      for (CallScenario scenario : CallScenario.values()) {
        assertCountsMatchMetrics(
            scenario, new TreeMap<>(counts.get(scenario.callTypeName)), metrics);
      }
      assertEveryGuardWasTriggered(metrics, app.jvm.err.getEntries());
      assertNoGrowth("heap, KiB", usage -> usage.heapBytes >> 10, 1024);
      assertNoGrowth("threads", usage -> usage.threadCount, 12);
      assertNoGrowth("open files", usage -> usage.openFileCount, 12);
      app.jvm.err.ignoreEntries("[WARN] weir - ");
      app.jvm.err.ignoreEntries("stayed open for over a minute");
    }
    softly.assertAll();
  }

  /**
   * Reloads the rules and scrapes the admin port every second, and periodically stops and restarts
   * Redis.
   */
  private void runReloadsAndOutages(
      ForkedApp<SoakApp> app, TestHttpClient adminClient, Path rulesFile, int redisPort)
      throws Exception {
    ServerProcess redis = null;
    long startMillis = System.currentTimeMillis();
    for (int second = 1; second <= DURATION_SECONDS; second++) {
      if (second % REDIS_CYCLE_SECONDS == 1) {
        redis = new ServerProcess();
        redis.start("KILL", REDIS_SERVER, "--bind", "127.0.0.1", "--port", "" + redisPort);
      } else if (second % REDIS_CYCLE_SECONDS == 1 + REDIS_UP_SECONDS) {
        redis.stop();
      }
      app.reloadRules(rulesFile, SoakRules.formatRules(second, redisPort));
      for (String path : List.of("/metrics", "/status.json", "/suggest.json")) {
        assertThat(adminClient.getStatus(path)).as(path).isEqualTo(200);
      }
      if (second * SAMPLE_COUNT / DURATION_SECONDS > samples.size()) {
        samples.add(app.remote.measureResourceUsage());
      }
      Thread.sleep(Math.max(0, startMillis + second * 1000L - System.currentTimeMillis()));
    }
    redis.stop();
  }

  private void assertCountsMatchMetrics(
      CallScenario scenario, Map<String, Long> resultCounts, MetricsSnapshot metrics) {
    String ruleLabel = "rule=\"" + scenario + "\"";
    long runCount = resultCounts.remove("runs");
    long callCount = resultCounts.values().stream().mapToLong(count -> count).sum();
    // Creating a database takes one connection and one statement.
    long admittedCount =
        metrics.sumSeries("weir_calls_total", ruleLabel)
            - (scenario.targetKind.equals("jdbc") ? 1 : 0);
    long rejectedCount = metrics.sumSeries("weir_refused_total", ruleLabel);
    long retryCount = metrics.sumSeries("weir_retries_total", ruleLabel);
    long timeoutCount = metrics.sumSeries("weir_timeouts_total", ruleLabel);
    long fallbackCount = metrics.sumSeries("weir_fallbacks_total", ruleLabel);
    System.out.printf(
        "%-17s app: made=%d runs=%d %s%n%-17s weir: admitted=%d rejected=%d retries=%d timeouts=%d"
            + " fallbacks=%d%n",
        scenario,
        callCount,
        runCount,
        resultCounts,
        "",
        admittedCount,
        rejectedCount,
        retryCount,
        timeoutCount,
        fallbackCount);

    softly
        .assertThat(resultCounts.keySet())
        .as("%s: result categories", scenario)
        .contains("done")
        .isSubsetOf("done", "failed", "rejected", "timed out", "spare", "injected fault");
    // The app observes neither a rejected retry nor a rejection that has a fallback.
    String guards = SoakRules.formatGuards(scenario, 0);
    long observedRejectedCount = resultCounts.getOrDefault("rejected", 0L);
    softly
        .assertThat(
            admittedCount
                - retryCount
                + (guards.contains("retry") ? observedRejectedCount : rejectedCount))
        .as("%s: calls that Weir admitted or rejected", scenario)
        .isEqualTo(callCount);
    if (!guards.contains("retry") && !guards.contains("fallback")) {
      softly
          .assertThat(rejectedCount)
          .as("%s: rejections", scenario)
          .isEqualTo(observedRejectedCount);
    }
    if (guards.contains("spare")) {
      softly
          .assertThat(fallbackCount)
          .as("%s: fallbacks", scenario)
          .isEqualTo(resultCounts.get("spare"));
    }
    // A timeout may expire before the job starts.
    long sentCount = admittedCount - resultCounts.getOrDefault("injected fault", 0L);
    softly
        .assertThat(runCount)
        .as("%s: runs", scenario)
        .isBetween(sentCount - timeoutCount, sentCount);
  }

  private void assertEveryGuardWasTriggered(MetricsSnapshot metrics, List<String> log) {
    for (String guard : List.of("limit", "concurrency", "breaker")) {
      softly
          .assertThat(metrics.sumSeries("weir_refused_total", "\"" + guard))
          .as(guard)
          .isPositive();
    }
    for (String action : List.of("retries", "timeouts", "fallbacks")) {
      softly.assertThat(metrics.sumSeries("weir_" + action + "_total")).as(action).isPositive();
    }
    long reloadCount = metrics.sumSeries("weir_reloads_total", "applied");
    long outageCount = log.stream().filter(entry -> entry.contains("Redis is unreachable")).count();
    System.out.printf(
        "%d s: %d reloads, %d outages of Redis, %d internal errors%n",
        DURATION_SECONDS, reloadCount, outageCount, metrics.getInternalErrorCount());
    softly.assertThat(reloadCount).as("reloads").isEqualTo(DURATION_SECONDS);
    softly
        .assertThat(outageCount)
        .as("outages")
        .isGreaterThanOrEqualTo(DURATION_SECONDS / REDIS_CYCLE_SECONDS);
    softly.assertThat(metrics.getInternalErrorCount()).as("internal errors").isZero();
  }

  /**
   * Compares the last quarter of the samples with the second, because pools and tables fill during
   * the first.
   */
  private void assertNoGrowth(
      String description, ToLongFunction<SoakApp.ResourceUsage> measurement, long tolerance) {
    List<Long> values = samples.stream().map(measurement::applyAsLong).toList();
    System.out.printf("%-10s %s%n", description, values);
    softly
        .assertThat(Collections.min(values.subList(SAMPLE_COUNT * 3 / 4, SAMPLE_COUNT)))
        .as(description)
        .isLessThanOrEqualTo(
            Collections.max(values.subList(SAMPLE_COUNT / 4, SAMPLE_COUNT / 2)) + tolerance);
  }
}
