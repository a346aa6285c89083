package dev.weir.engine.execution;

import dev.weir.engine.admission.ThreadParking;
import dev.weir.engine.context.AttemptRecord;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.context.WriteScope;
import dev.weir.engine.metrics.SkipReason;
import dev.weir.engine.metrics.SkippedAction;
import dev.weir.engine.plan.ActiveRule;
import dev.weir.engine.plan.GuardChain;
import dev.weir.engine.plan.GuardedTarget;
import dev.weir.rule.FallbackSpec;
import dev.weir.rule.RetrySpec;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a retry or a fallback of one call is safe for the application's data, from the
 * operation's own facts, the writes nested in it, and the rule's opt-ins. It counts each skip.
 */
public final class CallSafety {
  /** A task completes its future, and wakes the attempt, a moment before it finishes. */
  private static final int TASK_POLL_COUNT = 50;

  private static final long TASK_POLL_NANOS = 1_000_000L;

  /** The scope of the calls nested in this one: a new one for a method, or else the caller's. */
  public final @Nullable WriteScope scope;

  public final boolean isReadOnly;

  /** False unless the call is a method. */
  final boolean isCallerInTransaction;

  /** Null unless the call is a method with a retry or a fallback. */
  private final @Nullable AttemptRecord attemptRecord;

  private final long backgroundWriteCountAtStart;
  private final boolean isMethod;

  CallSafety(GuardChain chain, ThreadContext threadContext, boolean hasRetryOrFallback) {
    isMethod = chain.isReentrant;
    attemptRecord = isMethod && hasRetryOrFallback ? new AttemptRecord() : null;
    scope =
        isMethod
            ? WriteScope.forMethod(threadContext.writeScope, chain.policies, attemptRecord)
            : threadContext.writeScope;
    isReadOnly = chain.policies.isReadOnly || (scope != null && scope.isReadOnly);
    backgroundWriteCountAtStart = attemptRecord == null ? 0 : WriteScope.getBackgroundWriteCount();
    isCallerInTransaction = isMethod && threadContext.mayBeInTransaction();
  }

  /** Call it when no retry or fallback will follow. */
  void end() {
    if (isMethod && scope != null) {
      scope.end();
    }
  }

  boolean allowsRetry(
      ActiveRule rule, RetrySpec retry, GuardedOperation operation, ExecutionResult result) {
    // First, since a task that finishes meanwhile may write.
    SkipReason reason = findThreadSkipReason(operation, result);
    reason = SkipReason.selectStrictest(reason, operation.findRetrySkipReason(result));
    reason = SkipReason.selectStrictest(reason, findNestedSkipReason(operation, result));
    if (result.thrown != null
        && GuardedTarget.of(rule.rule.selector).isLoginFailure(result.thrown)) {
      reason = SkipReason.LOGIN_REJECTED;
    }
    return isAllowed(rule, SkippedAction.RETRY, reason, retry.idempotent);
  }

  private @Nullable SkipReason findThreadSkipReason(
      GuardedOperation operation, ExecutionResult result) {
    if (attemptRecord == null || isReadOnly) {
      return null;
    }
    if (operation.isAsyncMethod()) {
      if (isCallerInTransaction) {
        return SkipReason.RETRY_OUTSIDE_TRANSACTION;
      }
      // The result is classified on the thread of the task that failed the attempt, which is still
      // running.
      return result.timedOut && result.wasInvoked ? SkipReason.ATTEMPT_STILL_RUNNING : null;
    }
    for (int pollCount = 0; attemptRecord.hasRunningTask(); pollCount++) {
      if (pollCount == TASK_POLL_COUNT || !ThreadParking.parkFor(TASK_POLL_NANOS, operation)) {
        return SkipReason.ATTEMPT_STILL_RUNNING;
      }
    }
    return null;
  }

  /** {@code wasRejected} means that no attempt was made. */
  boolean allowsFallback(
      ActiveRule rule,
      FallbackSpec fallback,
      GuardedOperation operation,
      ExecutionResult result,
      boolean wasRejected) {
    SkipReason reason = wasRejected ? null : findNestedSkipReason(operation, result);
    if (!fallback.reportsFailure()) {
      reason = SkipReason.selectStrictest(reason, operation.findFallbackSkipReason(fallback));
    } else if (reason != null
        && (!reason.concernsOpenTransaction() || operation.causesRollback(fallback))) {
      reason = null;
    }
    return isAllowed(rule, SkippedAction.FALLBACK, reason, fallback.appliesToWrites);
  }

  /** Whether a transaction outside the call must see {@code thrown} in order to roll back. */
  boolean isInFailedTransaction(Throwable thrown) {
    SkipReason reason =
        attemptRecord == null || scope == null ? null : attemptRecord.findSkipReason(scope, thrown);
    return reason != null && reason.concernsOpenTransaction();
  }

  private @Nullable SkipReason findNestedSkipReason(
      GuardedOperation operation, ExecutionResult result) {
    if (attemptRecord == null || scope == null) {
      return null;
    }
    boolean mayHaveWritten =
        !isReadOnly && result.wasInvoked && hasOtherThreadWritten(operation, attemptRecord);
    return SkipReason.selectStrictest(
        attemptRecord.findSkipReason(scope, result.thrown),
        mayHaveWritten ? SkipReason.WRITE_ON_OTHER_THREAD : null);
  }

  private boolean hasOtherThreadWritten(GuardedOperation operation, AttemptRecord record) {
    boolean isAsync = operation.isAsyncMethod();
    if (!isAsync && !record.hasUntrackedHandoff()) {
      return false;
    }
    // Read first, so that a concurrent write can only make the difference too large.
    long ownWriteCount = isAsync ? 0 : record.getBackgroundWriteCount();
    return WriteScope.getBackgroundWriteCount() - backgroundWriteCountAtStart > ownWriteCount;
  }

  public static boolean isAllowed(
      ActiveRule rule, SkippedAction action, @Nullable SkipReason reason, boolean hasOptIn) {
    if (reason == null || (hasOptIn && reason.isOverridable(action))) {
      return true;
    }
    rule.state.countSkip(action, reason);
    return false;
  }
}
