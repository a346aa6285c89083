package dev.weir.faults;

import static dev.weir.harness.Awaits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.faults.JobBehavior;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Throws on entry to the methods that read, weave and apply a new version of the rules. */
@Timeout(300)
class ReloadFaultsIT {
  /**
   * Only a sample of the points is tested, because reloads are slow and adjacent points behave
   * alike.
   */
  private static final int SAMPLED_POINT_COUNT = 60;

  @Test
  void callsContinueAndNextReloadApplies(@TempDir Path directory) throws Exception {
    try (FaultTestHost host = FaultTestHost.startWithInstrumentedAgent(directory)) {
      host.loadRules(formatFallbackRule("v"));
      host.targetApp.startRecording();
      host.loadRules(formatFallbackRule("vv"));
      List<String> points =
          new FaultInjectionRunner(host, 1).filterNewPoints(host.targetApp.stopRecording());
      points.removeIf(point -> !point.contains("config.RulesWatcher.reload:"));
      assertThat(points).hasSizeGreaterThan(SAMPLED_POINT_COUNT);
      for (int i = 0; i < SAMPLED_POINT_COUNT; i++) {
        injectReloadFailure(host, points.get(i * points.size() / SAMPLED_POINT_COUNT), "v" + i);
      }
      assertThat(host.scrapeMetrics().getInternalErrorCount())
          .isGreaterThan(SAMPLED_POINT_COUNT / 2);
    }
  }

  private static void injectReloadFailure(FaultTestHost host, String point, String value)
      throws Exception {
    long initialReloadCount = countFinishedReloads(host);
    host.targetApp.throwAt(point, point.length() % 2 == 0);
    host.writeRules(formatFallbackRule(value));
    waitUntil(
        () -> assertThat(countFinishedReloads(host)).as(point).isGreaterThan(initialReloadCount));
    host.targetApp.disarm();
    assertThat(callGuardedMethod(host)).as(point).matches("v\\w*|done|.*rejected the call.*");

    // A class that failed to weave is retransformed only when a rule requires different advice in
    // it.
    String nextValue =
        point.matches(".*weave.(WeavingTransformer.transform|Weaver.retransform):.*")
            ? value + "b"
            : value;
    host.writeRules(formatFallbackRule(nextValue) + "# saved again\n");
    waitUntil(() -> assertThat(callGuardedMethod(host)).as("after %s", point).isEqualTo(nextValue));
  }

  private static long countFinishedReloads(FaultTestHost host) throws Exception {
    MetricsSnapshot metrics = host.scrapeMetrics();
    return metrics.getInternalErrorCount() + metrics.sumSeries("weir_reloads_total");
  }

  /**
   * A new fallback causes the class to be woven again, and {@code value} identifies the active
   * rules.
   */
  private static String formatFallbackRule(String value) {
    return CallScenario.METHOD.formatRule(
        "fallback-value", "limit = 0/s, fallback { value = " + value + " }");
  }

  private static String callGuardedMethod(FaultTestHost host) throws Exception {
    return host.targetApp.call(CallScenario.METHOD.callTypeName, JobBehavior.SUCCEED).text;
  }
}
