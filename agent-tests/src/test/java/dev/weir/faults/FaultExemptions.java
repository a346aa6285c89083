package dev.weir.faults;

import com.example.fixture.faults.CallResult;
import com.example.fixture.faults.JobBehavior;

/**
 * The injection points at which Weir cannot fully isolate the app from an internal error, and why.
 */
final class FaultExemptions {
  /**
   * Frames that only delegate from the app, a future or a pool to the frame that catches. They
   * contain no code that can fail, and no Weir frame encloses them.
   */
  private static final String DELEGATING_FRAMES =
      ".*\\.(lambda\\$.*|access\\$.*|enterLean|exitLean|runWithCallerClassLoader|expireTimeout|abortAfterTimeout|runAndReportErrors)"
          + "|time.AgentScheduler\\$ErrorReportingTask.run|engine.plan.GuardChain.isEmpty|engine.admission.DetachedCall.end"
          + "|time.(ScheduledTask|StripedTimerQueue).*";

  /**
   * The last step of recording, rolling back or completing a call: one or two field writes, or a
   * delegation.
   */
  private static final String FINAL_STEP_FRAMES =
      ".* (adapter.jdbc.JdbcThreadState.(unsuppress|holdPermits)|engine.admission.DetachedCall.(abandon|complete))";

  /** Code that attributes any exception to the app or its library, suppresses it and continues. */
  private static final String EXCEPTION_SUPPRESSING_FRAMES =
      ".*(MethodFallbackRegistry.link|DatabaseResolver.unwrapConnection|StatementCanceller.cancel"
          + "|(ConnectTimeoutTask|TimeoutInterruptScope|SocketTimeoutScope|AttemptState).close"
          + "|RequestProducer.captureRequest).*";

  /**
   * Weir's components inside an HTTP client or between it and the app. A response passes through
   * them, so an exception in one fails that response, as an exception in an application handler
   * would.
   */
  private static final String RESPONSE_PATH_FRAMES =
      "adapter\\..*|.*OriginalMethodInvoker.call:\\d+ > adapter\\..*"
          + "|.*(PendingResponse\\.|SendAdvice.lambda).*"
          + "|engine.http.ResponseRecorder\\$Tee[^ ]*( > engine.http.ResponseRecorder.(access[^ ]*|getHeaderValue))*";

  /** Below a frame that fails only the one call, and not called back by the app or the client. */
  private static final String BEHIND_ERROR_BARRIER =
      ".*(InternalErrorBarrier.handleInvocation|AsyncOperation.deliverOrFail):\\d+ > "
          + "(?!.*(ProxyHandler.invoke|ExternalCalls.(run|call)External|FutureListener)).*";

  private FaultExemptions() {}

  static boolean isUnrecoverable(CallScenario scenario, String point) {
    return point.matches(FINAL_STEP_FRAMES)
        // This client invokes application callbacks only through those components, and shuts down
        // permanently on an Error.
        || (scenario == CallScenario.ASYNC_APACHE
            && !point.matches(BEHIND_ERROR_BARRIER)
            && (isOnResponsePath(scenario, point)
                || point.matches(".*AsyncOperation.(startOn:\\d+ > adapter|deliver).*")))
        || point.substring(point.lastIndexOf(' ') + 1).matches(DELEGATING_FRAMES);
  }

  private static boolean isOnResponsePath(CallScenario scenario, String point) {
    return scenario.targetKind.equals("outbound") && point.matches(RESPONSE_PATH_FRAMES);
  }

  static boolean mayBeUncounted(CallScenario scenario, String point) {
    return point.matches(EXCEPTION_SUPPRESSING_FRAMES) || isOnResponsePath(scenario, point);
  }

  /**
   * Returns whether {@code result} is acceptable although it matches neither the guarded nor the
   * unguarded result.
   */
  static boolean isAllowedDeviation(
      CallScenario scenario, GuardStage stage, String point, CallResult result) {
    if (stage == GuardStage.TIMING_OUT && result.isException()) {
      // The call was aborted, and the app receives the exception that the abort caused.
      return result.runCount <= 1;
    }
    if (point.contains("AsyncOperation.deliverOrFail:") && result.isException()) {
      // The callback gets an IOException in place of the result that was being delivered.
      return result.runCount <= (stage == GuardStage.RETRYING ? 2 : 1);
    }
    // A failed response is closed before it is replaced, and cannot be restored.
    boolean wasResponseDiscarded =
        scenario.targetKind.equals("outbound")
            && (stage.behavior == JobBehavior.FAIL || stage.behavior == JobBehavior.FAIL_ONCE)
            && stage != GuardStage.CLASSIFYING
            && result.isException();
    return (wasResponseDiscarded || isOnResponsePath(scenario, point))
        && result.runCount <= (stage == GuardStage.RETRYING ? 2 : 1);
  }

  /**
   * A thread has one interrupt flag, so an interrupt is lost if it arrives while the timeout's
   * interrupt is pending.
   */
  static boolean mayMergeWithTimeout(GuardStage stage, String point) {
    // The timer and the abort pools are executors, so they run the executor advice.
    boolean isOnAnotherThread =
        !point.contains("weave.MethodAdvice.")
            || point.matches(".*(enterLean|adapter\\.executor|InterruptMaskAdvice).*");
    return stage == GuardStage.TIMING_OUT
        && (isOnAnotherThread || point.contains("TimeoutInterruptScope"));
  }
}
