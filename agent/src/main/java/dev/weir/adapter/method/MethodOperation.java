package dev.weir.adapter.method;

import dev.weir.engine.admission.DetachedCall;
import dev.weir.engine.context.TimeoutInterruptScope;
import dev.weir.engine.execution.Attempt;
import dev.weir.engine.execution.ExecutionResult;
import dev.weir.engine.execution.GuardedOperation;
import dev.weir.engine.execution.InvocationRecord;
import dev.weir.engine.execution.OneShotArguments;
import dev.weir.engine.metrics.SkipReason;
import dev.weir.rule.FallbackSpec;
import dev.weir.rule.RetrySpec;
import dev.weir.time.AgentScheduler;
import dev.weir.weave.ProceedingJoinPoint;
import java.io.InterruptedIOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.channels.ClosedByInterruptException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One call of a method that a rule matches. */
final class MethodOperation extends GuardedOperation {
  private static final int MAX_CAUSE_DEPTH = 16;

  private final GuardedMethodAdvice advice;
  private final ProceedingJoinPoint.OriginalMethodInvoker invoker;
  private final Class<?> declaringClass;
  private final @Nullable Object self;
  private final @Nullable Object[] arguments;
  private final OneShotArguments oneShotArguments;

  /** Non-null if the call completes with the future that it returns. */
  private final @Nullable AgentScheduler asyncScheduler;

  private volatile @Nullable MethodFuture applicationFuture;
  private volatile boolean hasRun;
  private MethodFallback.@Nullable LinkedFallback linkedFallback;
  private @Nullable Throwable failure;
  private @Nullable Throwable thrownByFallback;

  MethodOperation(
      ProceedingJoinPoint joinPoint,
      @Nullable Object self,
      @Nullable Object[] arguments,
      GuardedMethodAdvice advice,
      @Nullable AgentScheduler asyncScheduler)
      throws ReflectiveOperationException {
    invoker = joinPoint.linkInvoker(self == null);
    declaringClass = joinPoint.getDeclaringClass();
    this.self = self;
    this.arguments = arguments;
    this.advice = advice;
    oneShotArguments = new OneShotArguments(arguments);
    this.asyncScheduler = asyncScheduler;
  }

  @Override
  protected InvocationRecord getInvocationRecord() {
    return invoker;
  }

  @Override
  protected boolean needsCallerThread() {
    return true;
  }

  @Override
  protected @Nullable Object run(Attempt attempt) throws Throwable {
    hasRun = true;
    Object result;
    try (TimeoutInterruptScope interruptScope = TimeoutInterruptScope.open(attempt)) {
      result = invoker.call(self, arguments);
    }
    return trackFuture(result, attempt);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The execution tracks the future.
  private @Nullable Object trackFuture(@Nullable Object result, Attempt attempt) {
    if (asyncScheduler == null || !(result instanceof Future)) {
      return result;
    }
    Future<?> future =
        result instanceof CompletionStage
            ? (Future<?>) result
            : PollingFuture.of((Future<?>) result, asyncScheduler);
    attempt.setAbortAction(() -> cancelFuture(future));
    return future;
  }

  /**
   * Cancelling a task's future would interrupt its worker, where no mask protects a channel or a
   * database connection, so that happens only if the application calls {@code cancel(true)}. The
   * JDK's stages never interrupt, and those of {@code java.net.http} abort their exchange only on
   * {@code cancel(true)}.
   */
  private void cancelFuture(Future<?> future) {
    String className = future.getClass().getName();
    MethodFuture returnedFuture = applicationFuture;
    boolean neverInterrupts =
        future.getClass() == CompletableFuture.class
            || className.startsWith("jdk.internal.net.http.")
            || className.startsWith("dev.weir.adapter.jdkhttpclient.");
    try {
      future.cancel(neverInterrupts || (returnedFuture != null && returnedFuture.mayInterrupt));
    } catch (UnsupportedOperationException e) {
      // A minimal stage cannot be cancelled. Its work continues, but the caller is still released.
    }
  }

  @Override
  protected Throwable createRejectionException(String message) {
    return new RejectedExecutionException(message);
  }

  /**
   * Replaces an exception caused by the timeout's interrupt, which the caller would treat as a
   * request to stop.
   */
  @Override
  protected Throwable createTimeoutException(String message, @Nullable Throwable thrown) {
    if (thrown != null && !isFromInterrupt(thrown)) {
      return thrown;
    }
    TimeoutException timeout = new TimeoutException(message);
    timeout.initCause(thrown);
    return asyncScheduler != null ? timeout : new CompletionException(message, timeout);
  }

  private static boolean isFromInterrupt(Throwable thrown) {
    Throwable cause = thrown;
    // An interrupt that caused a TimeoutException has already been handled by an inner rule.
    for (int i = 0;
        cause != null && !(cause instanceof TimeoutException) && i < MAX_CAUSE_DEPTH;
        i++) {
      if (cause instanceof InterruptedException
          || cause instanceof ClosedByInterruptException
          || isInterruptedIo(cause)) {
        return true;
      }
      cause = cause.getCause();
    }
    return false;
  }

  /**
   * Subclasses of {@code InterruptedIOException} are timeouts. OkHttp uses the class itself for
   * both timeouts and interrupts.
   */
  private static boolean isInterruptedIo(Throwable thrown) {
    return thrown.getClass() == InterruptedIOException.class
        && !String.valueOf(thrown.getMessage()).contains("timeout")
        && !String.valueOf(thrown.getMessage()).contains("deadline");
  }

  /** A retry or fallback would swallow an interrupt that asks the thread to stop. */
  private static boolean wasInterrupted(ExecutionResult result) {
    return result.thrown != null && isFromInterrupt(result.thrown);
  }

  @Override
  protected Throwable createInjectedException(String message) {
    return new IllegalStateException(message);
  }

  @Override
  protected boolean isRetryable(RetrySpec retry, ExecutionResult result, boolean failed) {
    return failed && !wasInterrupted(result);
  }

  @Override
  protected @Nullable SkipReason findRetrySkipReason(ExecutionResult result) {
    return findArgumentSkipReason();
  }

  @Override
  protected @Nullable SkipReason findFallbackSkipReason(FallbackSpec fallback) {
    return findArgumentSkipReason();
  }

  private @Nullable SkipReason findArgumentSkipReason() {
    return hasRun && oneShotArguments.mayBeConsumed() ? SkipReason.ONE_SHOT_INPUT : null;
  }

  /** By default Spring and EJB commit after a checked exception, or a future that fails later. */
  @Override
  protected boolean causesRollback(FallbackSpec fallback) {
    return asyncScheduler == null && advice.fallbacks.throwsUnchecked(fallback);
  }

  @Override
  protected boolean mayReturnResponse() {
    return advice.mayReturnResponse;
  }

  @Override
  protected boolean isAsyncMethod() {
    return asyncScheduler != null;
  }

  @Override
  protected CompletableFuture<@Nullable Object> createFuture() {
    MethodFuture future = new MethodFuture();
    applicationFuture = future;
    return future;
  }

  @Override
  protected boolean canFallBack(FallbackSpec fallback, ExecutionResult result) {
    failure = result.thrown;
    linkedFallback =
        failure == null || wasInterrupted(result)
            ? null
            : advice.fallbacks.link(fallback, declaringClass);
    return linkedFallback != null;
  }

  @Override
  protected @Nullable Object invokeFallback(FallbackSpec fallback, String ruleName, Attempt attempt)
      throws Throwable {
    try {
      return trackFuture(
          Objects.requireNonNull(linkedFallback)
              .invoke(arguments, ruleName, Objects.requireNonNull(failure)),
          attempt);
    } catch (InvocationTargetException e) {
      thrownByFallback = e.getTargetException();
      if (asyncScheduler == null) {
        throw thrownByFallback;
      }
      return createFailedFuture(thrownByFallback);
    }
  }

  @Override
  protected boolean isApplicationException(Throwable unchecked) {
    return unchecked == thrownByFallback || super.isApplicationException(unchecked);
  }

  static CompletionStage<?> createFailedFuture(Throwable thrown) {
    CompletableFuture<?> failed = new CompletableFuture<>();
    failed.completeExceptionally(thrown);
    return failed;
  }

  /**
   * A stage that cannot be replaced because of the declared return type still holds its permits
   * until it completes.
   */
  @Override
  protected boolean tryTakeOwnership(DetachedCall call, Object value) {
    boolean completesLater = asyncScheduler == null && value instanceof CompletionStage;
    if (completesLater) {
      call.endOnCompletion((CompletionStage<?>) value);
    }
    return completesLater;
  }

  @Override
  protected boolean keepsLateValue() {
    return asyncScheduler == null;
  }

  @Override
  protected boolean runsApplicationCode() {
    return true;
  }
}
