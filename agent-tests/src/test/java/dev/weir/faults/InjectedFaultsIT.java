package dev.weir.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.faults.CallResult;
import com.example.fixture.faults.JobBehavior;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Throws or interrupts on entry to each of Weir's methods in turn. See {@link FaultExemptions}. */
@Timeout(600)
class InjectedFaultsIT {
  private static FaultTestHost host;

  @BeforeAll
  static void startHost(@TempDir Path directory) throws Exception {
    host = FaultTestHost.startWithInstrumentedAgent(directory);
  }

  @AfterAll
  static void assertEachInternalErrorWasLoggedOnce() {
    try (FaultTestHost closingHost = host) {
      assertThat(
              closingHost.log.getEntries().stream()
                  .filter(entry -> entry.contains("internal error in ")))
          .map(entry -> entry.replaceAll("(?s).*internal error in |\n.*", ""))
          .doesNotHaveDuplicates();
    }
  }

  /** Injects once per method, regardless of its caller. */
  @Test
  void internalErrorFailsOpenIsCountedAndLeaksNothing() throws Exception {
    assertRecoversFromInternalErrors(
        new FaultInjectionRunner(host, 1),
        CallScenario.METHOD,
        CallScenario.FUTURE,
        CallScenario.STATEMENT,
        CallScenario.CONNECTION,
        CallScenario.SERVLET,
        CallScenario.URL_CONNECTION,
        CallScenario.ASYNC_JDK_CLIENT);
  }

  @Tag("soak")
  @ParameterizedTest
  @EnumSource
  void internalErrorAtEachCallerLocationFailsOpen(CallScenario scenario) throws Exception {
    assertRecoversFromInternalErrors(new FaultInjectionRunner(host, 2), scenario);
  }

  private static void assertRecoversFromInternalErrors(
      FaultInjectionRunner runner, CallScenario... scenarios) throws Exception {
    for (CallScenario scenario : scenarios) {
      for (GuardStage stage : GuardStage.getApplicableStages(scenario)) {
        runner.injectAtEachPoint(scenario, stage, new ExceptionInjection(scenario, stage));
      }
    }
    runner.assertNoFailures(100);
    assertThat(host.log.getText()).contains("internal error in ");
  }

  private record ExceptionInjection(CallScenario scenario, GuardStage stage)
      implements FaultInjectionRunner.Injection {
    @Override
    public void armAt(String point) throws Exception {
      host.targetApp.throwAt(point, point.length() % 2 == 0);
    }

    @Override
    public void verifyResult(String point, CallResult result, long internalErrorCount) {
      assertThat(
              stage.matchesGuardedResult(result)
                  || stage.matchesUnguardedResult(result)
                  || FaultExemptions.isAllowedDeviation(scenario, stage, point, result))
          .as("call result %s", result)
          .isTrue();
      assertThat(result.interruptFlagSet).as("interrupt flag set").isFalse();
      assertThat(internalErrorCount > 0 || FaultExemptions.mayBeUncounted(scenario, point))
          .as("internal error counted")
          .isTrue();
    }
  }

  @Test
  void interruptAtAnyPointIsPreservedAndLeaksNothing() throws Exception {
    FaultInjectionRunner runner = new FaultInjectionRunner(host, 1);
    for (GuardStage stage :
        List.of(GuardStage.TIMING_OUT, GuardStage.WAITING, GuardStage.RETRYING)) {
      runner.injectAtEachPoint(CallScenario.METHOD, stage, new InterruptInjection(stage));
    }
    runner.assertNoFailures(100);
  }

  private record InterruptInjection(GuardStage stage) implements FaultInjectionRunner.Injection {
    @Override
    public void armAt(String point) throws Exception {
      host.targetApp.interruptAt(point);
    }

    @Override
    public void verifyResult(String point, CallResult result, long internalErrorCount) {
      assertThat(internalErrorCount).as("internal errors").isZero();
      assertThat(result.wasInterruptObserved() || FaultExemptions.mayMergeWithTimeout(stage, point))
          .as("the interrupt reached the app: %s", result)
          .isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource(
      names = {"METHOD", "FUTURE", "STATEMENT", "CONNECTION", "URL_CONNECTION", "JDK_CLIENT"})
  void interruptBeforeCallIsPreservedAndLeaksNothing(CallScenario scenario) throws Exception {
    host.loadScenarioRules(scenario, GuardStage.RETRYING.guardSettings);
    CallResult result = host.targetApp.callInterrupted(scenario.callTypeName, JobBehavior.FAIL);
    assertThat(result.wasInterruptObserved()).as("%s", result).isTrue();
    assertThat(result.runCount).as("run count; an interrupt prevents retries").isLessThan(2);
    host.assertRecovered(scenario, GuardStage.RETRYING);
  }
}
