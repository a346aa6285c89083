package dev.weir.engine.execution;

import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.context.Deadline;
import dev.weir.engine.context.RequestContext;
import dev.weir.engine.context.RetryScope;
import dev.weir.engine.context.TaskContext;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.context.TimeoutInterruptScope;
import dev.weir.engine.context.WriteScope;
import dev.weir.engine.plan.ActiveRule;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Invokes the operation or the fallback of an {@link Execution} in the call's context, on any
 * thread.
 */
final class OperationInvoker {
  private OperationInvoker() {}

  /** Invokes the operation, with the call attached to this thread's context for the duration. */
  static @Nullable Object invokeOperation(Execution execution, CallPermits call, Attempt attempt)
      throws Throwable {
    ThreadContext threadContext = ThreadContext.current();
    RequestContext context = execution.context;
    // Restored by field writes rather than by a RequestContext.Scope, since a call may overflow the
    // stack.
    Deadline outerDeadline = threadContext.deadline;
    Deadline outerTimeout = threadContext.methodTimeout;
    WriteScope outerScope = threadContext.writeScope;
    RetryScope outerRetryScope = threadContext.retryScope;
    TimeoutInterruptScope maskedScope = null;
    TaskContext outerTask =
        TaskContext.swap(
            execution.chain.isReentrant && context.writeScope != null
                ? TaskContext.forOwner(context.writeScope)
                : null);
    try {
      threadContext.attachCall(call);
      threadContext.retryScope = context.retryScope;
      threadContext.deadline = context.deadline;
      threadContext.writeScope = context.writeScope;
      if (execution.chain.isReentrant && context.writeScope != null) {
        threadContext.methodTimeout =
            execution.timeLimiter.getNestedTimeouts(
                execution.getOperation(), attempt, context.writeScope);
      } else if (outerTimeout != null) {
        maskedScope = TimeoutInterruptScope.mask();
      }
      return execution.getOperation().run(attempt);
    } catch (Throwable e) {
      if (execution.chain.isReentrant && attempt.hasTimedOut()) {
        threadContext.recordMethodAbortedByTimeout();
      }
      throw e;
    } finally {
      threadContext.deadline = outerDeadline;
      threadContext.methodTimeout = outerTimeout;
      threadContext.writeScope = outerScope;
      threadContext.retryScope = outerRetryScope;
      TaskContext.swap(outerTask);
      call.detachFromThread();
      if (maskedScope != null) {
        maskedScope.unmask();
      }
    }
  }

  /**
   * Invokes the fallback as part of the call. Otherwise a rule that also matches its fallback
   * method would recurse forever.
   */
  static @Nullable Object invokeFallback(Execution execution, Attempt attempt) throws Throwable {
    ActiveRule rule = Objects.requireNonNull(execution.fallbackRule);
    CallPermits emptyPermits = execution.createAttemptPermits();
    ThreadContext.current().attachCall(emptyPermits);
    TimeoutInterruptScope maskedScope = null;
    try {
      maskedScope = execution.chain.isReentrant ? null : TimeoutInterruptScope.mask();
      return execution
          .getOperation()
          .invokeFallback(
              Objects.requireNonNull(rule.rule.executionPolicy.fallback), rule.state.name, attempt);
    } finally {
      emptyPermits.detachFromThread();
      if (maskedScope != null) {
        maskedScope.unmask();
      }
    }
  }
}
