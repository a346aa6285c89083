package dev.weir.faults;

import static dev.weir.harness.Awaits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.faults.CallResult;
import com.example.fixture.faults.FaultInjector;
import com.example.fixture.faults.JobBehavior;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.awaitility.core.ConditionTimeoutException;

/** Repeats a call, and each time injects a fault at a different injection point. */
final class FaultInjectionRunner {
  private static final int RECORDING_RUN_COUNT = 3;

  /** An overloaded machine can fail one attempt, but a defect fails every attempt. */
  private static final int MAX_ATTEMPTS = 2;

  /** Detecting a leak takes the full wait timeout, so a run stops at this many failures. */
  private static final int MAX_FAILURES = 4;

  private final FaultTestHost host;
  private final int significantFrameCount;
  private final Set<List<String>> seenSuffixes = new HashSet<>();
  private final List<String> failures = new ArrayList<>();
  private int reachedPointCount;

  interface Injection {
    void armAt(String point) throws Exception;

    /** {@code internalErrorCount} is the number of internal errors counted since the call began. */
    void verifyResult(String point, CallResult result, long internalErrorCount);
  }

  /** Points whose last {@code significantFrameCount} frames are equal are tested only once. */
  FaultInjectionRunner(FaultTestHost host, int significantFrameCount) {
    this.host = host;
    this.significantFrameCount = significantFrameCount;
  }

  /** Returns those of {@code points} whose last frames differ from those of every earlier point. */
  List<String> filterNewPoints(Iterable<String> points) {
    List<String> newPoints = new ArrayList<>();
    for (String point : points) {
      List<String> frames = List.of(point.split(FaultInjector.FRAME_SEPARATOR));
      if (seenSuffixes.add(
          frames.subList(Math.max(0, frames.size() - significantFrameCount), frames.size()))) {
        newPoints.add(point);
      }
    }
    return newPoints;
  }

  void injectAtEachPoint(CallScenario scenario, GuardStage stage, Injection injection)
      throws Exception {
    host.loadScenarioRules(scenario, stage.guardSettings);
    List<String> points = new ArrayList<>(findInjectionPoints(scenario, stage));
    points.removeIf(point -> FaultExemptions.isUnrecoverable(scenario, point));
    MetricsSnapshot metrics = host.scrapeMetrics();
    for (String point : filterNewPoints(points)) {
      for (int attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
        try {
          metrics = injectAt(point, scenario, stage, injection, metrics);
          break;
        } catch (AssertionError | TimeoutException | ConditionTimeoutException e) {
          host.targetApp.disarm();
          if (attempt == MAX_ATTEMPTS) {
            failures.add(scenario + " " + stage + " at " + point + ": " + e.getMessage());
            assertThat(failures).hasSizeLessThan(MAX_FAILURES);
          }
          host.targetApp.replaceCallerThread();
          host.loadScenarioRules(scenario, stage.guardSettings);
          host.targetApp.call(scenario.callTypeName, JobBehavior.SUCCEED);
          metrics = host.scrapeMetrics();
        }
      }
    }
  }

  private MetricsSnapshot injectAt(
      String point,
      CallScenario scenario,
      GuardStage stage,
      Injection injection,
      MetricsSnapshot before)
      throws Exception {
    runSetupCall(scenario, stage);
    injection.armAt(point);
    CallResult result = host.targetApp.call(scenario.callTypeName, stage.behavior);
    boolean wasReached = host.targetApp.disarm();
    MetricsSnapshot after =
        host.assertRecovered(
            scenario,
            stage,
            before,
            stage.setupBehavior == null && stage != GuardStage.RETRYING ? 1 : 2);
    if (wasReached) {
      reachedPointCount++;
      injection.verifyResult(
          point, result, after.getInternalErrorCount() - before.getInternalErrorCount());
    }
    return after;
  }

  private void runSetupCall(CallScenario scenario, GuardStage stage) throws Exception {
    if (stage.setupBehavior != null) {
      host.targetApp.call(scenario.callTypeName, stage.setupBehavior);
    }
  }

  /**
   * Returns the points that every call reaches after warm-up, except those of continuously running
   * background threads.
   */
  private Set<String> findInjectionPoints(CallScenario scenario, GuardStage stage)
      throws Exception {
    Set<String> points = new LinkedHashSet<>();
    for (int i = 0; i < RECORDING_RUN_COUNT; i++) {
      waitUntil(() -> recordCall(scenario, stage));
      List<String> recordedPoints = host.targetApp.stopRecording();
      if (i == 1) {
        points.addAll(recordedPoints);
      }
      points.retainAll(recordedPoints);
    }
    // On a slow machine, the watcher and the admin server may poll during every recording.
    points.removeIf(point -> point.matches("(.* > )?(config|admin)\\..*"));
    return points;
  }

  private void recordCall(CallScenario scenario, GuardStage stage) throws Exception {
    host.targetApp.stopRecording();
    host.targetApp.call(scenario.callTypeName, JobBehavior.SUCCEED);
    runSetupCall(scenario, stage);
    host.targetApp.startRecording();
    CallResult result = host.targetApp.call(scenario.callTypeName, stage.behavior);
    assertThat(stage.matchesGuardedResult(result))
        .as("%s %s: %s", scenario, stage, result)
        .isTrue();
  }

  void assertNoFailures(int minPointCount) {
    System.out.println(reachedPointCount + " points reached");
    assertThat(String.join("\n", failures)).isEmpty();
    assertThat(reachedPointCount).as("points reached").isGreaterThan(minPointCount);
  }
}
