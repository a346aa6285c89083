package dev.weir.engine.execution;

import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.admission.PermitWaiter;
import dev.weir.engine.admission.Rejection;
import dev.weir.engine.admission.ThreadParking;
import dev.weir.event.InternalErrors;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Drives an {@link Execution} on the caller's thread. If the operation returns {@link
 * GuardedOperation#UNFINISHED}, the attempt stays open, with its permits and its timeout, until the
 * next {@link #run}.
 */
final class BlockingExecutionDriver extends ExecutionDriver {

  /** The attempt in progress. */
  private @Nullable Attempt openAttempt;

  /** The permits of {@code openAttempt}. A fallback has none. */
  private @Nullable CallPermits permits;

  private boolean isFallingBack;

  /** The attempt whose timeout was scheduled last. */
  private @Nullable Attempt latestAttempt;

  BlockingExecutionDriver(Execution execution) {
    super(execution);
  }

  ExecutionResult run() {
    try {
      while (!isFallingBack && tryRunAttempt()) {
        if (openAttempt != null) {
          return ExecutionResult.UNFINISHED;
        }
        long delayNanos = execution.computeRetryDelayNanos();
        if (delayNanos == RetryState.NO_RETRY
            || !ThreadParking.parkFor(delayNanos, execution.getOperation())) {
          break;
        }
      }
      runFallback();
      if (openAttempt != null) {
        return ExecutionResult.UNFINISHED;
      }
      execution.end();
      execution.propagateRejection();
    } catch (RuntimeException | Error e) {
      scheduleCleanup();
      if (latestAttempt != null) {
        latestAttempt.finishAndAwaitAbort();
      }
      ExecutionResult knownResult = getResultAfterInternalError();
      if (knownResult == null) {
        throw e;
      }
      InternalErrors.report("call execution", e);
      return knownResult;
    }
    return Objects.requireNonNull(execution.getLastResult());
  }

  /** Runs or continues one attempt. Returns false if it was rejected. */
  private boolean tryRunAttempt() {
    CallPermits call = permits == null ? admitAttempt() : permits;
    if (call == null) {
      return false;
    }
    Attempt attempt = openAttempt;
    ExecutionResult result = null;
    if (attempt == null) {
      attempt = execution.startAttempt();
      scheduleTimeout(attempt);
      result = injectFault(attempt);
    }
    if (result == null) {
      result = invokeAttempt(call, attempt);
    }
    if (result != ExecutionResult.UNFINISHED) {
      execution.recordAttemptResult(call, attempt, result);
    }
    return true;
  }

  private void scheduleTimeout(Attempt attempt) {
    latestAttempt = attempt;
    attempt.scheduleTimeout(null);
  }

  private @Nullable CallPermits admitAttempt() {
    if (execution.failIfMethodTimedOut()) {
      return null;
    }
    CallPermits call = execution.createAttemptPermits();
    Rejection rejection = execution.checkDeadline();
    if (rejection == null && !call.tryAdmit(execution.context.keys)) {
      rejection =
          PermitWaiter.awaitAdmission(call, execution.context.keys, execution.getOperation());
    }
    if (rejection != null) {
      execution.recordRejection(rejection);
      return null;
    }
    return call;
  }

  /** Applies an injected fault, if any. Returns its result, or null if the call must be invoked. */
  private @Nullable ExecutionResult injectFault(Attempt attempt) {
    InjectedFault injectedFault = execution.sampleInjectedFault();
    boolean exceedsTimeout = injectedFault.exceedsTimeout(attempt);
    if (injectedFault.delayNanos > 0
        && ThreadParking.parkFor(
            exceedsTimeout ? attempt.timeoutNanos : injectedFault.delayNanos,
            execution.getOperation())
        && exceedsTimeout) {
      attempt.finishAndAwaitAbort();
      return new ExecutionResult(null, null, null, false, true);
    }
    if (injectedFault.errorMessage != null) {
      attempt.finishAndAwaitAbort();
      return ExecutionResult.ofNotInvoked(
          execution.getOperation().createInjectedException(injectedFault.errorMessage));
    }
    return null;
  }

  /** Invokes the operation, or the fallback if {@code call} is null. */
  private ExecutionResult invokeAttempt(@Nullable CallPermits call, Attempt attempt) {
    openAttempt = null;
    permits = null;
    Object value;
    try {
      value =
          call == null
              ? OperationInvoker.invokeFallback(execution, attempt)
              : OperationInvoker.invokeOperation(execution, call, attempt);
    } catch (Throwable e) {
      rethrowIfInternalError(e);
      return new ExecutionResult(null, e, null, true, attempt.finishAndAwaitAbort());
    }
    if (value != GuardedOperation.UNFINISHED) {
      return new ExecutionResult(value, null, null, true, attempt.finishAndAwaitAbort());
    }
    if (attempt.isStopped()) {
      return new ExecutionResult(null, null, null, true, attempt.finishAndAwaitAbort());
    }
    openAttempt = attempt;
    permits = call;
    return ExecutionResult.UNFINISHED;
  }

  private void runFallback() {
    Attempt attempt = openAttempt;
    if (attempt == null) {
      attempt = execution.startFallbackAttempt();
      if (attempt == null) {
        return;
      }
      isFallingBack = true;
      scheduleTimeout(attempt);
    }
    ExecutionResult result = invokeAttempt(null, attempt);
    if (result != ExecutionResult.UNFINISHED) {
      execution.recordFallbackResult(attempt, result);
    }
  }

  void releasePermits() {
    if (permits != null) {
      permits.abandon();
    }
  }

  void abandon() {
    releasePermits();
    if (openAttempt != null) {
      openAttempt.finishAndAwaitAbort();
    }
  }
}
