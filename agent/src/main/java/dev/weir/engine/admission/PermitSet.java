package dev.weir.engine.admission;

import dev.weir.engine.plan.CallResponse;
import dev.weir.engine.plan.GuardChain;
import dev.weir.engine.plan.GuardChainNode;
import dev.weir.engine.plan.KeyValues;
import dev.weir.guard.CallOutcome;
import dev.weir.guard.Guard;
import dev.weir.guard.PendingAcquire;
import dev.weir.guard.Permit;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A permit for each guard in a chain. It acquires them in order, holds one of every enforced guard
 * or none, and reports the outcome to each. {@link CallPermits} extends it, rather than holding
 * one, to save a load on every call.
 */
public abstract class PermitSet implements Permit.Origin {
  private final int stripeIndex;

  public GuardChain chain = GuardChain.EMPTY;

  /** Parallel to the chain's bindings. */
  Permit[] permits;

  /** Avoids a dependent array load before each store, since most calls have one guard. */
  private final Permit firstPermit;

  /** The number of leading bindings that have admitted the call. */
  private int acquiredCount;

  /** The index of the binding that blocked the latest acquisition. */
  int blockedIndex;

  /**
   * Set while the guard at {@code blockedIndex} has yet to decide. The call keeps the earlier
   * permits meanwhile.
   */
  @Nullable PendingAcquire pendingAcquire;

  /**
   * The bindings before these indexes have recorded the outcome and released their permits,
   * respectively. They are never set in a reused call.
   */
  int nextRecordIndex;

  private int nextReleaseIndex;

  PermitSet(int stripeIndex) {
    this.stripeIndex = stripeIndex;
    firstPermit = createPermit();
    permits = new Permit[] {firstPermit};
  }

  private Permit createPermit() {
    Permit permit = new Permit(stripeIndex);
    permit.origin = this;
    return permit;
  }

  /** Whether a call nested in this one has been rejected. */
  public abstract boolean hasNestedRejection();

  void setChain(GuardChain newChain) {
    int oldLength = permits.length;
    if (oldLength < newChain.bindings.length) {
      permits = Arrays.copyOf(permits, newChain.bindings.length);
      for (int i = oldLength; i < permits.length; i++) {
        permits[i] = createPermit();
      }
    }
    chain = newChain;
  }

  /**
   * Acquires the permits without waiting. If it returns false, continue with a {@link
   * PermitWaiter}.
   */
  public boolean tryAdmit(KeyValues keys) {
    resolveKeys(keys);
    return tryAcquire(chain.acquireNodes, false);
  }

  void resolveKeys(KeyValues keys) {
    for (GuardChainNode node = chain.keyedNodes; node != null; node = node.next) {
      node.binding.resolveKey(getPermit(node), keys);
    }
  }

  /** Continues acquiring after the guard whose {@link #pendingAcquire} has completed. */
  boolean resumeAcquire(PendingAcquire completedAcquire, boolean hasQueued) {
    pendingAcquire = null;
    if (!completedAcquire.applyDecision(permits[blockedIndex])) {
      return onPermitDenied(blockedIndex);
    }
    acquiredCount = blockedIndex + 1;
    GuardChainNode nextNode = chain.acquireNodes;
    while (nextNode != null && nextNode.index < acquiredCount) {
      nextNode = nextNode.next;
    }
    return tryAcquire(nextNode, hasQueued);
  }

  /**
   * Acquires permits from {@code firstNode} on. If {@code hasQueued}, the call has already waited,
   * and does not queue behind the waiters of another guard.
   */
  boolean tryAcquire(@Nullable GuardChainNode firstNode, boolean hasQueued) {
    for (GuardChainNode node = firstNode; node != null; node = node.next) {
      Permit permit = getPermit(node);
      if ((node.binding.allowsWaiting && !hasQueued && hasWaiters(node.guard, permit))
          || !node.guard.tryAcquire(permit)) {
        return onPermitDenied(node.index);
      }
      acquiredCount = node.index + 1;
    }
    return true;
  }

  private Permit getPermit(GuardChainNode node) {
    return node.index == 0 ? firstPermit : permits[node.index];
  }

  private static boolean hasWaiters(Guard guard, Permit permit) {
    return guard.waitQueue.getQueueLength(guard.getQueueKey(permit)) > 0;
  }

  /**
   * Handles a denied permit at {@code index}. Returns whether the call proceeds anyway, as it does
   * if the guard is only observed.
   */
  private boolean onPermitDenied(int index) {
    if (index < chain.enforcedCount) {
      blockedIndex = index;
      pendingAcquire = permits[index].pendingAcquire;
      permits[index].pendingAcquire = null;
      if (pendingAcquire == null) {
        rollBackPermits(0);
      }
      return false;
    }
    AfterWriteAdmission afterWriteAdmission = AfterWriteAdmission.find(chain);
    if (afterWriteAdmission == null
        || !afterWriteAdmission.isExempt(chain.bindings[index], permits[index])) {
      Rejection.createAndCount(chain.bindings[index], permits[index], "");
    }
    rollBackPermits(chain.enforcedCount);
    return true;
  }

  public void rollBackPermits(int retainedCount) {
    while (acquiredCount > retainedCount) {
      chain.bindings[acquiredCount - 1].guard.refundPermit(permits[acquiredCount - 1]);
      acquiredCount--;
    }
  }

  /**
   * Returns the status of the limit with the fewest remaining permits among those that enable
   * headers.
   */
  public @Nullable RateLimitStatus getRateLimitStatus() {
    RateLimitStatus tightestStatus = null;
    for (int i = 0; i < acquiredCount; i++) {
      RateLimitStatus rateLimitStatus = RateLimitStatus.of(chain.bindings[i], permits[i]);
      if (rateLimitStatus != null
          && (tightestStatus == null || rateLimitStatus.remaining < tightestStatus.remaining)) {
        tightestStatus = rateLimitStatus;
      }
    }
    return tightestStatus;
  }

  /** Whether anything depends on when or how this call ends. */
  public boolean needsEndNotification() {
    return chain.needsEndNotification();
  }

  void recordOutcome(@Nullable CallResponse response, @Nullable Throwable thrown) {
    for (GuardChainNode node = chain.outcomeNodes;
        node != null && node.index < acquiredCount;
        node = node.next) {
      try {
        node.guard.recordOutcome(
            getPermit(node), node.binding.getOutcome(hasNestedRejection(), response, thrown));
      } catch (Throwable e) {
        nextRecordIndex = node.index;
        throw e;
      }
    }
  }

  void releasePermits() {
    for (GuardChainNode node = chain.releaseNodes;
        node != null && node.index < acquiredCount;
        node = node.next) {
      try {
        node.guard.release(getPermit(node));
      } catch (Throwable e) {
        nextReleaseIndex = node.index;
        throw e;
      }
    }
    acquiredCount = 0;
  }

  /** Records the outcome of a detached call without releasing its permits. */
  void recordDetachedOutcome(@Nullable CallResponse response, @Nullable Throwable thrown) {
    recordOutcome(response, thrown);
    nextRecordIndex = Integer.MAX_VALUE;
  }

  /** Releases the permits with the outcome {@code UNKNOWN}. */
  public void abandon() {
    endWithOutcome(CallOutcome.UNKNOWN);
  }

  /**
   * Releases the remaining permits of a call that is never reused, and records {@code outcome} with
   * every guard that has recorded none. After an internal error it resumes where it stopped.
   */
  void endWithOutcome(CallOutcome outcome) {
    for (GuardChainNode node = chain.outcomeNodes;
        node != null && node.index < acquiredCount;
        node = node.next) {
      if (node.index >= nextRecordIndex) {
        node.guard.recordOutcome(getPermit(node), outcome);
        nextRecordIndex = node.index + 1;
      }
    }
    for (GuardChainNode node = chain.releaseNodes;
        node != null && node.index < acquiredCount;
        node = node.next) {
      if (node.index >= nextReleaseIndex && !getPermit(node).isReleased) {
        node.guard.release(getPermit(node));
        nextReleaseIndex = node.index + 1;
      }
    }
    acquiredCount = 0;
  }
}
