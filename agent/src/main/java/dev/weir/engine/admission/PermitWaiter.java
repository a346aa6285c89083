package dev.weir.engine.admission;

import dev.weir.engine.plan.GuardBinding;
import dev.weir.engine.plan.KeyValues;
import dev.weir.engine.plan.KeyValuesSnapshot;
import dev.weir.guard.Guard;
import dev.weir.guard.PendingAcquire;
import dev.weir.guard.Permit;
import dev.weir.rule.QueueSpec;
import dev.weir.rule.text.TextFormat;
import dev.weir.time.Clock;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A call that a guard has blocked, until it is admitted or rejected. It holds no permit, and waits
 * in the queue of the guard that last blocked it. At the head of that queue it tries all its guards
 * again. {@link #runStep} never blocks, so it serves both threads and futures. Only while a shared
 * limit is deciding does the call hold the permits that precede that limit.
 */
public final class PermitWaiter {
  /** Returned by {@link #runStep}: the call is admitted, or {@link #rejection} is set. */
  public static final long DECIDED = -1;

  /** Returned by {@link #runStep}: only a wake-up can change the state. */
  static final long UNTIL_WOKEN = Long.MAX_VALUE;

  private static final AtomicLong NEXT_SEQUENCE_NUMBER = new AtomicLong();

  private final CallPermits call;
  private final Runnable wakeUpCallback;
  private final Clock clock;
  private final long sequenceNumber = NEXT_SEQUENCE_NUMBER.getAndIncrement();
  private final long arrivalNanos;

  private final KeyValues keys;

  /** The binding in whose queue the call waits. */
  private @Nullable GuardBinding queuedBinding;

  private Permit permit;
  private long queueKey;

  @Nullable Rejection rejection;

  public PermitWaiter(CallPermits call, KeyValues keyValues, Runnable wakeUpCallback) {
    this.call = call;
    this.wakeUpCallback = wakeUpCallback;
    clock = call.chain.bindings[call.blockedIndex].rule.state.services.clock;
    arrivalNanos = clock.getNanos();
    permit = call.permits[call.blockedIndex];
    keys = new KeyValuesSnapshot(call.chain, keyValues);
    if (!hasPendingAcquire()) {
      enqueue();
    }
  }

  /** Whether a shared limit has yet to decide. */
  boolean hasPendingAcquire() {
    return call.pendingAcquire != null;
  }

  private void enqueue() {
    enqueueAtBlockingGuard();
    rejectIfOtherLimitExceedsWait();
  }

  /** Rejects the call now if another limit could not admit it before its maximum wait ends. */
  private void rejectIfOtherLimitExceedsWait() {
    for (int i = 0; queuedBinding != null && i < call.chain.enforcedCount; i++) {
      GuardBinding otherBinding = call.chain.bindings[i];
      Permit otherPermit = call.permits[i];
      if (otherBinding != queuedBinding && otherBinding.guard.refillsOverTime()) {
        long maxWaitNanos =
            Math.max(
                getRemainingWaitNanos(queuedBinding),
                otherBinding.allowsWaiting ? getRemainingWaitNanos(otherBinding) : 0);
        if (!otherBinding.guard.estimateWait(otherPermit, 1)
            || otherPermit.retryAfterNanos > maxWaitNanos) {
          permit = otherPermit;
          reject(otherBinding, "");
        }
      }
    }
  }

  /** Returns the rejection of a blocked {@code call} that may not queue, or else null. */
  static @Nullable Rejection rejectIfCannotQueue(CallPermits call) {
    GuardBinding blockingBinding = call.chain.bindings[call.blockedIndex];
    return blockingBinding.allowsWaiting || call.pendingAcquire != null
        ? null
        : Rejection.createAndCount(blockingBinding, call.permits[call.blockedIndex], "");
  }

  /**
   * Parks the thread while shared limits decide. Returns false if {@code call} is then still
   * blocked.
   */
  public static boolean awaitPendingAcquire(CallPermits call) {
    for (PendingAcquire pendingAcquire; (pendingAcquire = call.pendingAcquire) != null; ) {
      ThreadParking.parkUntilDecided(pendingAcquire);
      if (call.resumeAcquire(pendingAcquire, false)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Parks the thread until a blocked {@code call} is admitted or rejected. An interrupt rejects it,
   * and stays set.
   */
  public static @Nullable Rejection awaitAdmission(
      CallPermits call, KeyValues keyValues, @Nullable Cancellable operation) {
    if (awaitPendingAcquire(call)) {
      return null;
    }
    AfterWriteAdmission afterWriteAdmission = AfterWriteAdmission.find(call.chain);
    if (afterWriteAdmission != null && afterWriteAdmission.admit(call, keyValues, operation)) {
      return null;
    }
    Rejection rejection = rejectIfCannotQueue(call);
    if (rejection == null) {
      Thread thread = Thread.currentThread();
      rejection =
          new PermitWaiter(call, keyValues, () -> LockSupport.unpark(thread))
              .parkUntilDecided(operation);
    }
    if (rejection != null) {
      call.rollBackPermits(0);
      call.popFromThread();
    }
    return rejection;
  }

  private @Nullable Rejection parkUntilDecided(@Nullable Cancellable operation) {
    for (long delayNanos = runStep(); delayNanos != DECIDED; delayNanos = runStep()) {
      if (call.pendingAcquire != null) {
        ThreadParking.parkUntilDecided(call.pendingAcquire);
      } else if (ThreadParking.isInterruptedOrCancelled(operation) && queuedBinding != null) {
        reject(queuedBinding, "; interrupted while waiting");
      } else {
        ThreadParking.parkAtMost(delayNanos, operation);
      }
    }
    return rejection;
  }

  /** Returns {@link #DECIDED}, or the maximum delay in nanoseconds before the next step. */
  public long runStep() {
    while (queuedBinding != null || hasPendingAcquire()) {
      GuardBinding currentBinding = queuedBinding;
      if (call.pendingAcquire != null) {
        long delayNanos = call.pendingAcquire.poll(wakeUpCallback);
        if (delayNanos > 0) {
          return delayNanos;
        }
      } else if (currentBinding != null
          && !currentBinding.guard.waitQueue.isHead(queueKey, sequenceNumber)) {
        return getDelayOrReject(currentBinding, 0);
      } else if (call.chain.isOutdated()) {
        call.begin(call.chain.toCurrentVersion());
        call.resolveKeys(keys);
      }
      if (tryAcquire()) {
        leaveQueue();
        return DECIDED;
      }
      if (hasPendingAcquire()) {
        continue;
      }
      if (currentBinding == null) {
        enqueue();
      } else if (call.chain.bindings[call.blockedIndex] == currentBinding) {
        permit = call.permits[call.blockedIndex];
        return getDelayOrReject(currentBinding, permit.retryAfterNanos);
      } else {
        enqueueAtBlockingGuard();
      }
    }
    return DECIDED;
  }

  private boolean tryAcquire() {
    for (Permit callPermit : call.permits) {
      callPermit.queuedAtNanos = queuedBinding == null ? 0 : arrivalNanos;
    }
    try {
      return call.pendingAcquire == null
          ? call.tryAcquire(call.chain.acquireNodes, true)
          : call.resumeAcquire(call.pendingAcquire, queuedBinding != null);
    } finally {
      for (Permit callPermit : call.permits) {
        callPermit.queuedAtNanos = 0;
      }
    }
  }

  private long getDelayOrReject(GuardBinding currentBinding, long retryAfterNanos) {
    long remainingNanos = getRemainingWaitNanos(currentBinding);
    if (remainingNanos <= 0 || retryAfterNanos > remainingNanos) {
      reject(currentBinding, "; no permit within " + describeWaitLimit(currentBinding));
      return DECIDED;
    }
    return retryAfterNanos > 0 ? retryAfterNanos : remainingNanos;
  }

  private long getRemainingWaitNanos(GuardBinding binding) {
    long maxWaitNanos = binding.guard.queueSpec.maxWaitNanos;
    long remainingNanos =
        maxWaitNanos == QueueSpec.FOREVER
            ? UNTIL_WOKEN
            : arrivalNanos + maxWaitNanos - clock.getNanos();
    return call.deadline == null
        ? remainingNanos
        : Math.min(remainingNanos, call.deadline.getRemainingNanos());
  }

  private String describeWaitLimit(GuardBinding binding) {
    return "the wait of "
        + TextFormat.formatDuration(binding.guard.queueSpec.maxWaitNanos)
        + (call.deadline == null ? "" : " or the " + call.deadline.describe());
  }

  private void enqueueAtBlockingGuard() {
    GuardBinding blockingBinding = call.chain.bindings[call.blockedIndex];
    Guard guard = blockingBinding.guard;
    permit = call.permits[call.blockedIndex];
    if (!blockingBinding.allowsWaiting) {
      reject(blockingBinding, "");
      return;
    }
    // A reload replaces the binding but keeps its wait queue, so the call keeps its position.
    int position = 1;
    if (queuedBinding == null
        || queuedBinding.guard.waitQueue != guard.waitQueue
        || queueKey != guard.getQueueKey(permit)) {
      leaveQueue();
      queueKey = guard.getQueueKey(permit);
      position =
          guard.waitQueue.enqueue(
              queueKey, sequenceNumber, wakeUpCallback, guard.queueSpec.maxWaiting);
    }
    if (position == 0) {
      guard.estimateWait(permit, guard.waitQueue.getQueueLength(queueKey) + 1);
      reject(
          blockingBinding,
          "; " + TextFormat.formatCount(guard.queueSpec.maxWaiting, "call") + " waiting already");
      return;
    }
    queuedBinding = blockingBinding;
    call.waiter = this;
    if (!guard.estimateWait(permit, position)) {
      reject(blockingBinding, "");
    } else if (permit.retryAfterNanos > getRemainingWaitNanos(blockingBinding)) {
      reject(blockingBinding, "; exceeds " + describeWaitLimit(blockingBinding));
    }
  }

  private void reject(GuardBinding rejectingBinding, String waitDetail) {
    leaveQueue();
    rejection = Rejection.createAndCount(rejectingBinding, permit, waitDetail);
  }

  void leaveQueue() {
    if (queuedBinding != null) {
      queuedBinding.guard.waitQueue.remove(queueKey, sequenceNumber);
      queuedBinding = null;
      call.waiter = null;
    }
  }
}
