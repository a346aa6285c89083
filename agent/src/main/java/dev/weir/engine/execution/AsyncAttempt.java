package dev.weir.engine.execution;

import dev.weir.engine.admission.DetachedCall;
import dev.weir.engine.admission.ThreadParking;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One asynchronous attempt. The first of its completion, its timeout and its cancellation
 * determines the result.
 */
final class AsyncAttempt {
  interface AttemptStarter {
    @Nullable Object start() throws Throwable;
  }

  private final AsyncExecutionDriver driver;
  final Attempt attempt;
  private final AttemptStarter starter;
  private final Consumer<ExecutionResult> resultCallback;
  private final Runnable cancelCallback;
  volatile @Nullable Object returnValue;

  // The starting thread uses the execution until the call returns, so a stop action is deferred
  // until then.
  private boolean isStarting;
  private boolean isInvoked;
  private @Nullable Runnable deferredStopAction;

  AsyncAttempt(
      AsyncExecutionDriver driver,
      Attempt attempt,
      AttemptStarter starter,
      Consumer<ExecutionResult> resultCallback,
      Runnable cancelCallback) {
    this.driver = driver;
    this.attempt = attempt;
    this.starter = starter;
    this.resultCallback = resultCallback;
    this.cancelCallback = cancelCallback;
  }

  void start(InjectedFault injectedFault) {
    boolean startsOnCallerThread = driver.mustStartOnCallerThread();
    driver.currentAttempt = this;
    attempt.scheduleTimeout(
        () -> driver.runWithCallerClassLoader(() -> runOrDeferStopAction(this::onTimeout)));
    driver.setCompletionCallback(this::propagateCompletion);
    if (injectedFault.delayNanos == 0) {
      invokeCall(injectedFault);
    } else if (startsOnCallerThread && !injectedFault.exceedsTimeout(attempt)) {
      ThreadParking.parkFor(injectedFault.delayNanos, driver.execution.getOperation());
      invokeCall(injectedFault);
    } else {
      driver.scheduleStep(injectedFault.delayNanos, () -> invokeCall(injectedFault));
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void invokeCall(InjectedFault injectedFault) {
    if (injectedFault.errorMessage != null) {
      if (attempt.finish()) {
        resultCallback.accept(
            ExecutionResult.ofNotInvoked(
                driver
                    .execution
                    .getOperation()
                    .createInjectedException(injectedFault.errorMessage)));
      }
      return;
    }
    synchronized (this) {
      if (attempt.isStopped()) {
        return;
      }
      isStarting = true;
      isInvoked = true;
    }
    Throwable thrown = null;
    try {
      returnValue = starter.start();
    } catch (Throwable e) {
      driver.rethrowIfInternalError(e);
      driver.synchronousException = e;
      thrown = e;
    }
    Runnable stopAction;
    synchronized (this) {
      isStarting = false;
      stopAction = deferredStopAction;
    }
    if (stopAction != null) {
      stopAction.run();
    }
    if (returnValue instanceof CompletionStage) {
      ((CompletionStage<?>) returnValue)
          .whenComplete(
              (value, failure) -> driver.runWithRecovery(() -> onCompleted(value, failure)));
    } else {
      onCompleted(returnValue, thrown);
    }
  }

  private void onCompleted(@Nullable Object value, @Nullable Throwable failure) {
    if (!attempt.finish()) {
      if (value != null) {
        driver.execution.getOperation().discard(value);
      }
      return;
    }
    Throwable thrown = failure;
    if (failure instanceof CompletionException
        && failure.getCause() != null
        && failure != driver.synchronousException) {
      driver.wrapperException = failure;
      thrown = failure.getCause();
    }
    resultCallback.accept(new ExecutionResult(value, thrown, null, true, false));
  }

  private void onTimeout() {
    boolean wasInvoked;
    synchronized (this) {
      wasInvoked = isInvoked;
    }
    resultCallback.accept(new ExecutionResult(null, null, null, wasInvoked, true));
  }

  /**
   * Propagates the application's completion or cancellation of its future to the underlying call.
   */
  @SuppressWarnings("FutureReturnValueIgnored")
  private void propagateCompletion() {
    Object stage = returnValue;
    if (!driver.future.isCancelled() && stage instanceof CompletableFuture) {
      driver.future.whenComplete(
          (value, thrown) -> DetachedCall.complete((CompletableFuture<?>) stage, value, thrown));
    } else if (attempt.cancel()) {
      runOrDeferStopAction(cancelCallback);
    }
  }

  private void runOrDeferStopAction(Runnable action) {
    synchronized (this) {
      if (isStarting) {
        deferredStopAction = action;
        return;
      }
    }
    action.run();
  }
}
