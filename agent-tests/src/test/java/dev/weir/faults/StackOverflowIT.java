package dev.weir.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.faults.JobBehavior;
import dev.weir.harness.Jdk;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Overflows the stack in the app's code and at each call depth inside Weir. */
@Timeout(300)
class StackOverflowIT {
  private static final List<String> CLASS_INITIALIZATION_ERRORS =
      List.of("java.lang.NoClassDefFoundError", "java.lang.ExceptionInInitializerError");

  @TempDir Path directory;

  @Test
  void overflowLeaksNoPermitAndFailsNoClassInitialization() throws Exception {
    assertSurvivesOverflows(Jdk.JDK_17);
  }

  @Tag("soak")
  @ParameterizedTest
  @EnumSource(names = {"JDK_8", "JDK_25"})
  void overflowLeaksNoPermitAndFailsNoClassInitializationOnOtherJdks(Jdk jdk) throws Exception {
    assertSurvivesOverflows(jdk);
  }

  private void assertSurvivesOverflows(Jdk jdk) throws Exception {
    try (FaultTestHost host = FaultTestHost.startWithStandardAgent(jdk, directory)) {
      for (CallScenario scenario : List.of(CallScenario.METHOD, CallScenario.STATEMENT)) {
        // Initialize the app's classes first, because they are not under test.
        for (JobBehavior behavior : JobBehavior.values()) {
          host.targetApp.call(scenario.callTypeName, behavior);
        }
      }
      for (CallScenario scenario : List.of(CallScenario.METHOD, CallScenario.STATEMENT)) {
        for (GuardStage stage : GuardStage.getApplicableStages(scenario)) {
          if (stage.setupBehavior == null && stage.behavior != JobBehavior.SUCCEED_SLOWLY) {
            assertRecoversFromOverflow(host, scenario, stage);
          }
        }
      }
      for (String guards : List.of("", "timeout = 1h, deadline = 1h")) {
        host.loadScenarioRules(CallScenario.METHOD, guards);
        assertThat(host.targetApp.call("recursion", JobBehavior.SUCCEED).text)
            .startsWith("java.lang.StackOverflowError");
        host.assertRecovered(CallScenario.METHOD, GuardStage.ADMITTING);
      }
      assertThat(host.log.getText()).doesNotContain(CLASS_INITIALIZATION_ERRORS);
      // The JVM prints this for any agent when there is too little stack to call its transformer.
      host.log.ignoreEntries("java.lang.instrument ASSERTION FAILED");
      host.log.ignoreEntries("stack overflow in ReservedStackAccess");
    }
  }

  /** Weir's first calls are the ones made with an exhausted stack. */
  private static void assertRecoversFromOverflow(
      FaultTestHost host, CallScenario scenario, GuardStage stage) throws Exception {
    host.loadScenarioRules(scenario, stage.guardSettings);
    assertThat(host.targetApp.callNearStackLimit(scenario.callTypeName, stage.behavior))
        .as("%s %s", scenario, stage)
        .contains("java.lang.StackOverflowError")
        .doesNotContainAnyElementsOf(CLASS_INITIALIZATION_ERRORS);
    host.assertRecovered(scenario, stage);
    assertThat(host.scrapeMetrics().getInternalErrorCount())
        .as("overflows inside Weir")
        .isPositive();
  }
}
