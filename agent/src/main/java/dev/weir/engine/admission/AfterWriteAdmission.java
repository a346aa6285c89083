package dev.weir.engine.admission;

import dev.weir.engine.context.Deadline;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.metrics.SkipReason;
import dev.weir.engine.metrics.SkippedAction;
import dev.weir.engine.plan.GuardBinding;
import dev.weir.engine.plan.GuardChain;
import dev.weir.engine.plan.KeyValues;
import dev.weir.guard.Guard;
import dev.weir.guard.Permit;
import dev.weir.rule.QueueSpec;
import org.jspecify.annotations.Nullable;

/**
 * Admits a JDBC call that a guard has blocked, if rejecting it would abandon a request's work or
 * queueing it could deadlock. The call continues under a chain in which that guard is bypassed, so
 * a call that no guard blocks has no overhead from this class.
 */
final class AfterWriteAdmission {
  private final boolean hasRequestWritten;
  private final boolean hasTransactionWritten;

  private AfterWriteAdmission(boolean hasRequestWritten, boolean hasTransactionWritten) {
    this.hasRequestWritten = hasRequestWritten;
    this.hasTransactionWritten = hasTransactionWritten;
  }

  /** Returns null unless {@code chain} is for JDBC and the current thread has written. */
  static @Nullable AfterWriteAdmission find(GuardChain chain) {
    if (!chain.isJdbc()) {
      return null;
    }
    ThreadContext threadContext = ThreadContext.current();
    boolean hasRequestWritten =
        threadContext.writeScope != null && threadContext.writeScope.hasRequestWritten();
    boolean hasTransactionWritten = threadContext.hasWrittenTransaction();
    return hasRequestWritten || hasTransactionWritten
        ? new AfterWriteAdmission(hasRequestWritten, hasTransactionWritten)
        : null;
  }

  /** Returns false if {@code call} remains blocked by a guard that it is not exempt from. */
  boolean admit(CallPermits call, KeyValues keys, @Nullable Cancellable operation) {
    long totalDelayNanos = 0;
    do {
      GuardBinding blockingBinding = call.chain.bindings[call.blockedIndex];
      Permit permit = call.permits[call.blockedIndex];
      if (!isExempt(blockingBinding, permit)) {
        // A waiter tries every guard again, and none of the exempt ones may block it then.
        call.begin(call.chain.bypassGuards(binding -> isExempt(binding, null)));
        return call.tryAdmit(keys) || PermitWaiter.awaitPendingAcquire(call);
      }
      long delayNanos = getDelayNanos(blockingBinding, permit, totalDelayNanos, call.deadline);
      if (delayNanos > 0 && ThreadParking.parkFor(delayNanos, operation)) {
        totalDelayNanos += delayNanos;
      } else {
        blockingBinding.rule.state.countSkip(
            SkippedAction.REJECTION,
            hasRequestWritten
                ? SkipReason.REQUEST_HAS_WRITTEN
                : SkipReason.TRANSACTION_HAS_WRITTEN);
        call.begin(call.chain.bypassGuards(binding -> binding.guard == blockingBinding.guard));
      }
    } while (!call.tryAdmit(keys) && !PermitWaiter.awaitPendingAcquire(call));
    return true;
  }

  /** {@code permit} is null if the call's tier is not known. */
  boolean isExempt(GuardBinding binding, @Nullable Permit permit) {
    Guard guard = binding.guard;
    if (binding.type == null || binding.rule.rule.executionPolicy.enforcesAfterWrite) {
      return false;
    }
    if (guard.requiresRelease()) {
      return hasRequestWritten || (hasTransactionWritten && !binding.rule.rule.selector.onConnect);
    }
    return hasRequestWritten && !guard.rejectsAllCalls(permit);
  }

  /** Returns how long a limit with {@code wait} delays the call, or 0 if it does not. */
  private static long getDelayNanos(
      GuardBinding binding, Permit permit, long totalDelayNanos, @Nullable Deadline deadline) {
    Guard guard = binding.guard;
    int position = guard.waitQueue.getQueueLength(guard.getQueueKey(permit)) + 1;
    if (!guard.refillsOverTime()
        || !binding.allowsWaiting
        || !guard.estimateWait(permit, position)) {
      return 0;
    }
    long waitNanos = guard.queueSpec.maxWaitNanos;
    long remainingNanos =
        waitNanos == QueueSpec.FOREVER ? Long.MAX_VALUE : waitNanos - totalDelayNanos;
    if (deadline != null) {
      remainingNanos = Math.min(remainingNanos, deadline.getRemainingNanos());
    }
    return permit.retryAfterNanos <= remainingNanos ? permit.retryAfterNanos : 0;
  }
}
