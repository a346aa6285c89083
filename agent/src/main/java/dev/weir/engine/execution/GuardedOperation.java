package dev.weir.engine.execution;

import dev.weir.engine.admission.Cancellable;
import dev.weir.engine.admission.DetachedCall;
import dev.weir.engine.metrics.SkipReason;
import dev.weir.engine.plan.ActiveRule;
import dev.weir.engine.plan.CallResponse;
import dev.weir.rule.FallbackSpec;
import dev.weir.rule.RetrySpec;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One application call, in a form that an {@link Execution} can invoke, abort, retry and replace
 * with a fallback.
 */
public abstract class GuardedOperation implements Cancellable {
  /**
   * The value of each step but the last of a blocking call that the application makes in steps.
   * {@link Execution#resume} runs the same attempt again for the next step.
   */
  protected static final Object UNFINISHED = new Object();

  /**
   * Invokes the call once. Under {@link Execution#startAsync}, it returns a {@code
   * CompletionStage}.
   */
  protected abstract @Nullable Object run(Attempt attempt) throws Throwable;

  /**
   * Returns the record of the instrumented method that {@link #run} invokes, or null if it invokes
   * none.
   */
  protected @Nullable InvocationRecord getInvocationRecord() {
    return null;
  }

  /**
   * Whether an unchecked exception from {@link #run} or {@link #invokeFallback} belongs to the
   * application. Any other is an internal error.
   */
  protected boolean isApplicationException(Throwable uncheckedException) {
    InvocationRecord invocationRecord = getInvocationRecord();
    return invocationRecord == null || invocationRecord.thrown == uncheckedException;
  }

  protected abstract Throwable createRejectionException(String message);

  /** {@code thrown} is what the stopped call threw, if it has thrown. */
  protected abstract Throwable createTimeoutException(String message, @Nullable Throwable thrown);

  /** Creates the exception for an injected fault. */
  protected abstract Throwable createInjectedException(String message);

  /** Whether the call can be stopped at the {@code timeout} or {@code deadline} of {@code rule}. */
  protected boolean acceptsTimeLimit(ActiveRule rule) {
    return true;
  }

  /** Whether {@link #run} may be called more than once. */
  protected boolean supportsRetry() {
    return true;
  }

  /** Whether a retry after {@code result} may succeed. */
  protected abstract boolean isRetryable(
      RetrySpec retrySpec, ExecutionResult result, boolean hasFailed);

  /**
   * Returns why the call itself is unsafe to retry, or null. Nested writes are checked separately.
   */
  protected @Nullable SkipReason findRetrySkipReason(ExecutionResult result) {
    return null;
  }

  /** As {@link #findRetrySkipReason}, for a {@code fallback} that does not report failure. */
  protected @Nullable SkipReason findFallbackSkipReason(FallbackSpec fallback) {
    return null;
  }

  /** Whether a transaction manager rolls back for the failure that {@code fallback} reports. */
  protected boolean causesRollback(FallbackSpec fallback) {
    return true;
  }

  /** Whether the call is a method that returns a future, and so may continue on any thread. */
  protected boolean isAsyncMethod() {
    return false;
  }

  /** Returns the retry delay that the server requested, or 0. */
  public long getRetryAfterNanos(ExecutionResult result, long utcNanos) {
    return 0;
  }

  /**
   * Whether {@link #invokeFallback} can supply a result for a call that was rejected or has failed.
   */
  protected boolean canFallBack(FallbackSpec fallback, ExecutionResult result) {
    return false;
  }

  /**
   * Returns a value, or under {@link Execution#startAsync} possibly a {@code CompletionStage} of
   * one.
   */
  protected @Nullable Object invokeFallback(FallbackSpec fallback, String ruleName, Attempt attempt)
      throws Throwable {
    throw new IllegalStateException("canFallBack allowed " + fallback.getClass());
  }

  protected @Nullable CallResponse toResponseView(Object value) {
    return null;
  }

  /** Releases the resources of a {@code value} that the application will never receive. */
  protected void discard(Object value) {}

  /**
   * Whether a value that arrives after the timeout is still returned, since its work is done either
   * way.
   */
  protected boolean keepsLateValue() {
    return false;
  }

  /**
   * Whether an asynchronous call should wait for Redis on its caller's thread rather than start on
   * another, which lacks that thread's transaction, user and other thread-locals.
   */
  protected boolean needsCallerThread() {
    return false;
  }

  /**
   * Whether the call is a method of the application. Enclosing time limits bound only the calls
   * inside it, and an enclosing timeout may interrupt it. Any other call is never interrupted.
   */
  protected boolean runsApplicationCode() {
    return false;
  }

  /** Whether a method may return a response that its caller reads after the method's timeout. */
  protected boolean mayReturnResponse() {
    return false;
  }

  public boolean isJdbc() {
    return false;
  }

  /** Whether an enclosing time limit may stop the call after it has started. */
  public boolean isAbortable() {
    return true;
  }

  @Override
  public boolean isCancelled() {
    return false;
  }

  @Override
  public boolean isCancellable() {
    return false;
  }

  /** Whether the application's own timeout cancelled the call, which counts as a failure. */
  protected boolean isCancelledByTimeout() {
    return false;
  }

  /**
   * Takes responsibility for ending the {@code call} that returned {@code value}, and returns
   * whether it did.
   */
  protected boolean tryTakeOwnership(DetachedCall call, Object value) {
    return false;
  }

  /** Creates the future that the application gets from {@link Execution#startAsync}. */
  protected CompletableFuture<@Nullable Object> createFuture() {
    return new CompletableFuture<>();
  }

  /** Attaches the operation to {@code execution}. It is called before the first attempt. */
  public void attachExecution(Execution execution) {}

  /** Called when an attempt or a request to a backup has ended. */
  public void onAttemptEnd(ExecutionResult result) {}

  /** Called when no attempt will follow. It is not called if an attempt may still be running. */
  public void onCallEnd() {}
}
