package dev.weir.engine.execution;

import org.jspecify.annotations.Nullable;

/** The recovery from an internal error that the blocking and the asynchronous driver share. */
abstract class ExecutionDriver {
  final Execution execution;

  ExecutionDriver(Execution execution) {
    this.execution = execution;
  }

  /** Rethrows {@code thrown} if it is an internal error rather than a result of the call. */
  void rethrowIfInternalError(Throwable thrown) {
    if (thrown instanceof RuntimeException
        && !execution.getOperation().isApplicationException(thrown)) {
      throw (RuntimeException) thrown;
    }
    if (thrown instanceof Error && !execution.getOperation().isApplicationException(thrown)) {
      throw (Error) thrown;
    }
  }

  /** Queues the current attempt's permits for cleanup after an internal error. */
  void scheduleCleanup() {
    if (execution.pendingPermits != null) {
      execution.pendingPermits.scheduleCleanup();
    }
  }

  /**
   * Returns the result to deliver after an internal error, or null if no attempt has completed or
   * the original method was invoked again after the last recorded attempt.
   */
  @Nullable ExecutionResult getResultAfterInternalError() {
    ExecutionResult lastResult = execution.getLastResult();
    if (lastResult == null || hasUnrecordedInvocation()) {
      return null;
    }
    boolean lacksException =
        lastResult.timedOut
            && lastResult.thrown == null
            && !execution.getOperation().keepsLateValue();
    return lacksException ? createTimeoutResult() : lastResult;
  }

  /**
   * Whether the instrumented method has been invoked more often than {@link
   * Execution#getLastResult} accounts for.
   */
  boolean hasUnrecordedInvocation() {
    return execution.invocationRecord != null
        && execution.invocationRecord.invocationCount != execution.recordedInvocationCount;
  }

  /** Creates the result of a stopped attempt whose details were lost to an internal error. */
  ExecutionResult createTimeoutResult() {
    return ExecutionResult.ofNotInvoked(
        execution
            .getOperation()
            .createTimeoutException("a rule stopped the call at its timeout", null));
  }
}
