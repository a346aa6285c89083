package dev.weir.faults;

import static com.example.fixture.faults.JobBehavior.FAIL;
import static com.example.fixture.faults.JobBehavior.FAIL_ONCE;
import static com.example.fixture.faults.JobBehavior.SUCCEED;
import static com.example.fixture.faults.JobBehavior.SUCCEED_SLOWLY;

import com.example.fixture.faults.CallResult;
import com.example.fixture.faults.JobBehavior;
import java.util.List;
import java.util.stream.Stream;

/** Guard settings and a job behavior that together exercise one code path of Weir. */
enum GuardStage {
  ADMITTING("", SUCCEED, null, "done", 1),
  /** The breaker opens, which emits an event and a log entry. */
  CLASSIFYING(GuardStage.SINGLE_FAILURE_BREAKER, FAIL, null, "failed", 1),
  PROBING(GuardStage.SINGLE_FAILURE_BREAKER, SUCCEED, FAIL, "done", 1),
  /** The last guard rejects, and the permits of the others are rolled back. */
  REJECTING("concurrency = 0", SUCCEED, null, ".*'last.*0 of 0.*|503 .*", 0),
  WAITING(
      "limit { rate = 200/s, algorithm = leaky-bucket, wait = 1s }", SUCCEED, SUCCEED, "done", 1),
  RETRYING(
      "timeout = 1h, retry { attempts = 2, backoff = 1ms, budget = 100% }",
      FAIL_ONCE, null, "done", 2),
  /** A statement completes despite the timeout, and the app receives its result. */
  TIMING_OUT("timeout = 10ms", SUCCEED_SLOWLY, null, "timed out|done", 1),
  FALLING_BACK("fallback { value = spare }", FAIL, null, "spare", 1),
  SYNTHESIZING("fallback { status = 200, body = spare }", FAIL, null, "spare", 1),
  RECORDING(GuardStage.LAST_GOOD_FALLBACK, SUCCEED, null, "done", 1),
  REPLAYING(GuardStage.LAST_GOOD_FALLBACK, FAIL, SUCCEED, "done", 1);

  private static final String LAST_GOOD_FALLBACK = "fallback { last-good = 1h }";
  private static final String SINGLE_FAILURE_BREAKER =
      "breaker { consecutive-failures = 1, open-for = 1ms, max-open-for = 1ms, probes = 1 }";

  final String guardSettings;
  final JobBehavior behavior;

  /** The behavior of a preparatory call, or null if none is needed. */
  final JobBehavior setupBehavior;

  private final String expectedPattern;
  private final int expectedRunCount;

  GuardStage(
      String guardSettings,
      JobBehavior behavior,
      JobBehavior setupBehavior,
      String expectedPattern,
      int expectedRunCount) {
    this.guardSettings = guardSettings;
    this.behavior = behavior;
    this.setupBehavior = setupBehavior;
    this.expectedPattern = expectedPattern;
    this.expectedRunCount = expectedRunCount;
  }

  static List<GuardStage> getApplicableStages(CallScenario scenario) {
    return Stream.of(values()).filter(stage -> stage.appliesTo(scenario)).toList();
  }

  private boolean appliesTo(CallScenario scenario) {
    return switch (this) {
      case ADMITTING, CLASSIFYING, REJECTING -> true;
      case PROBING -> scenario == CallScenario.METHOD;
      case WAITING ->
          scenario == CallScenario.METHOD
              || scenario == CallScenario.FUTURE
              || scenario == CallScenario.SERVLET;
      case RETRYING, TIMING_OUT -> !scenario.targetKind.equals("inbound");
      case FALLING_BACK -> scenario.targetKind.equals("method");
      case SYNTHESIZING, RECORDING, REPLAYING -> scenario.targetKind.equals("outbound");
    };
  }

  /**
   * Returns whether {@code result} is what the rules specify. A timeout may expire before the job
   * starts.
   */
  boolean matchesGuardedResult(CallResult result) {
    return (this == REJECTING ? result.text : result.getCategory())
            .matches("(?s)" + expectedPattern)
        && (result.runCount == expectedRunCount || (this == TIMING_OUT && result.runCount == 0));
  }

  /** Returns whether {@code result} is what the call would produce without Weir. */
  boolean matchesUnguardedResult(CallResult result) {
    return result.runCount == 1
        && result
            .getCategory()
            .equals(behavior == FAIL || behavior == FAIL_ONCE ? "failed" : "done");
  }
}
