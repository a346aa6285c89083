package dev.weir.engine.execution;

import dev.weir.engine.admission.AsyncPermitWaiter;
import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.admission.DetachedCall;
import dev.weir.engine.admission.PermitWaiter;
import dev.weir.engine.admission.Rejection;
import dev.weir.event.InternalErrors;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Drives an {@link Execution} without blocking a thread. The first attempt starts on the caller's
 * thread; any step after a wait starts on a worker. Each step schedules exactly one successor, so
 * two threads never use the execution at once.
 */
final class AsyncExecutionDriver extends ExecutionDriver {
  final CompletableFuture<@Nullable Object> future;
  private final @Nullable ClassLoader callerClassLoader =
      Thread.currentThread().getContextClassLoader();

  /** Runs if the application completes or cancels {@code future} during the current step. */
  private final AtomicReference<@Nullable Runnable> completionCallback = new AtomicReference<>();

  /** The exception that the call threw before it returned a future. */
  volatile @Nullable Throwable synchronousException;

  /** The exception that the application's future would have held, including its wrapper. */
  volatile @Nullable Throwable wrapperException;

  /** The most recently started attempt. */
  volatile @Nullable AsyncAttempt currentAttempt;

  /** Set after an internal error. No further step runs. */
  private volatile boolean hasInternalError;

  AsyncExecutionDriver(Execution execution) {
    super(execution);
    future = execution.getOperation().createFuture();
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  ExecutionResult start() {
    ExecutionResult startedResult = new ExecutionResult(future, null, null, true, false);
    try {
      future.whenComplete((value, failure) -> runWithRecovery(this::runCompletionCallback));
      admitAttempt();
      ExecutionResult lastResult = future.isDone() ? execution.getLastResult() : null;
      if (lastResult != null) {
        execution.propagateRejection();
      }
      if (lastResult != null
          && lastResult.thrown != null
          && lastResult.thrown == synchronousException) {
        return lastResult;
      }
      Throwable thrown = synchronousException;
      AsyncAttempt latestAttempt = currentAttempt;
      if (thrown != null
          && latestAttempt != null
          && latestAttempt.attempt.hasTimedOut()
          && execution.safety.isInFailedTransaction(thrown)) {
        // A transaction manager may commit when a method returns, even with a failed future.
        return new ExecutionResult(
            null, new CompletionException(createTimeoutResult().thrown), null, true, true);
      }
    } catch (RuntimeException | Error e) {
      if (!tryRecover()) {
        throw e;
      }
      InternalErrors.report("call execution", e);
    }
    return startedResult;
  }

  private void runCompletionCallback() {
    Runnable action = completionCallback.getAndSet(null);
    if (action != null) {
      action.run();
    }
  }

  void setCompletionCallback(Runnable action) {
    completionCallback.set(action);
    if (future.isDone()) {
      runCompletionCallback();
    }
  }

  private void admitAttempt() {
    if (future.isDone()) {
      execution.discardLastResult();
      return;
    }
    if (execution.failIfMethodTimedOut()) {
      fallBackOrDeliver();
      return;
    }
    CallPermits call = execution.createAttemptPermits();
    Rejection rejection = execution.checkDeadline();
    if (rejection != null
        || call.tryAdmit(execution.context.keys)
        || awaitPendingAcquireOnCallerThread(call)) {
      onAdmissionDecided(call, rejection);
      return;
    }
    if (mustStartOnCallerThread()) {
      onAdmissionDecided(
          call,
          PermitWaiter.awaitAdmission(call, execution.context.keys, execution.getOperation()));
      return;
    }
    AsyncPermitWaiter permitWaiter =
        new AsyncPermitWaiter(
            execution.engine.scheduler,
            this::runWithRecovery,
            deferredRejection -> runOnWorker(() -> onAdmissionDecided(call, deferredRejection)));
    // A response retained from an earlier attempt must be discarded, so a retry's wait is not
    // cancelled.
    if (execution.getLastResult() == null) {
      setCompletionCallback(permitWaiter::cancel);
    }
    rejection = permitWaiter.enqueue(call, execution.context.keys);
    if (rejection != null) {
      onAdmissionDecided(call, rejection);
    }
  }

  /** On another thread, a method's writes would commit even if its caller rolled back. */
  boolean mustStartOnCallerThread() {
    return execution.safety.isCallerInTransaction && execution.getLastResult() == null;
  }

  private boolean awaitPendingAcquireOnCallerThread(CallPermits call) {
    return execution.getLastResult() == null
        && execution.getOperation().needsCallerThread()
        && PermitWaiter.awaitPendingAcquire(call);
  }

  private void onAdmissionDecided(CallPermits call, @Nullable Rejection rejection) {
    if (rejection != null) {
      execution.recordRejection(rejection);
      fallBackOrDeliver();
    } else if (future.isDone()) {
      call.rollBackPermits(0);
      execution.discardLastResult();
    } else {
      startAttempt(call);
    }
  }

  private void startAttempt(CallPermits call) {
    Attempt attempt = execution.startAttempt();
    InjectedFault injectedFault = execution.sampleInjectedFault();
    new AsyncAttempt(
            this,
            attempt,
            () -> OperationInvoker.invokeOperation(execution, call, attempt),
            result -> onAttemptCompleted(call, attempt, result),
            call::abandon)
        .start(injectedFault);
  }

  private void onAttemptCompleted(CallPermits call, Attempt attempt, ExecutionResult result) {
    execution.recordAttemptResult(call, attempt, result);
    long delayNanos = future.isDone() ? RetryState.NO_RETRY : execution.computeRetryDelayNanos();
    if (delayNanos == RetryState.NO_RETRY) {
      fallBackOrDeliver();
    } else {
      scheduleStep(delayNanos, this::admitAttempt);
    }
  }

  private void fallBackOrDeliver() {
    Attempt attempt = future.isDone() ? null : execution.startFallbackAttempt();
    if (attempt == null) {
      deliverResult();
      return;
    }
    Consumer<ExecutionResult> resultCallback =
        result -> {
          execution.recordFallbackResult(attempt, result);
          deliverResult();
        };
    new AsyncAttempt(
            this,
            attempt,
            () -> OperationInvoker.invokeFallback(execution, attempt),
            resultCallback,
            () -> {})
        .start(InjectedFault.of(null));
  }

  private void deliverResult() {
    execution.end();
    deliverResult(Objects.requireNonNull(execution.getLastResult()));
  }

  private void deliverResult(ExecutionResult result) {
    completionCallback.set(null);
    Throwable wrappedException = wrapperException;
    if (result.thrown != null) {
      future.completeExceptionally(
          wrappedException != null && wrappedException.getCause() == result.thrown
              ? wrappedException
              : result.thrown);
    } else if (!future.complete(result.value)) {
      execution.discardLastResult();
    }
  }

  void scheduleStep(long delayNanos, Runnable step) {
    execution.engine.scheduler.schedule(delayNanos, () -> runWithRecovery(() -> runOnWorker(step)));
  }

  private void runOnWorker(Runnable step) {
    execution.engine.scheduler.workerExecutor.execute(() -> runWithCallerClassLoader(step));
  }

  void runWithCallerClassLoader(Runnable step) {
    Thread thread = Thread.currentThread();
    ClassLoader originalClassLoader = thread.getContextClassLoader();
    thread.setContextClassLoader(callerClassLoader);
    try {
      runWithRecovery(step);
    } finally {
      thread.setContextClassLoader(originalClassLoader);
    }
  }

  /** Runs {@code step}, and ensures that {@code future} completes even after an internal error. */
  void runWithRecovery(Runnable step) {
    try {
      if (!hasInternalError) {
        step.run();
      }
    } catch (RuntimeException | Error e) {
      try {
        if (!tryRecover()) {
          finishUnguarded();
        }
      } catch (Throwable nested) {
        future.completeExceptionally(nested);
      }
      InternalErrors.report("call execution", e);
    }
  }

  /**
   * Invokes the call without guards, unless it had already started when the internal error
   * occurred.
   */
  private void finishUnguarded() throws Throwable {
    if (hasUnrecordedInvocation()) {
      deliverResult(createTimeoutResult());
    } else {
      completeFrom(execution.getOperation().run(new Attempt(execution.engine)));
    }
  }

  /**
   * Stops guarding the call after an internal error. Returns false if the call has yet to be
   * invoked.
   */
  private boolean tryRecover() {
    hasInternalError = true;
    scheduleCleanup();
    AsyncAttempt latestAttempt = currentAttempt;
    boolean wasStopped =
        latestAttempt != null
            && !latestAttempt.attempt.finish()
            && latestAttempt.attempt.isStopped();
    if (future.isDone()) {
      return true;
    }
    ExecutionResult knownResult = getResultAfterInternalError();
    Object returnValue = latestAttempt == null ? null : latestAttempt.returnValue;
    if (knownResult != null) {
      deliverResult(knownResult);
    } else if (wasStopped) {
      deliverResult(createTimeoutResult());
    } else if (returnValue != null) {
      completeFrom(returnValue);
    } else {
      return false;
    }
    return true;
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void completeFrom(@Nullable Object returnValue) {
    if (returnValue instanceof CompletionStage) {
      ((CompletionStage<?>) returnValue)
          .whenComplete((value, thrown) -> DetachedCall.complete(future, value, thrown));
    } else {
      future.complete(returnValue);
    }
  }
}
