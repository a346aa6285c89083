package dev.weir.guard;

import dev.weir.rule.PartitionSpec;
import dev.weir.rule.Priority;
import dev.weir.rule.QueueSpec;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a call may start. A guard never blocks. It combines immutable settings with
 * mutable state, which it shares with the guard that replaces it, so calls may use both during a
 * reload.
 *
 * <p>Any method may throw {@link StackOverflowError}. A guard that throws while admitting has
 * acquired nothing; one that throws while releasing either still counts the permit or has set
 * {@link Permit#isReleased}.
 */
public abstract class Guard {
  public final PartitionSpec partition;
  public final QueueSpec queueSpec;
  public final WaitQueue waitQueue;

  public Guard(PartitionSpec partition, QueueSpec queueSpec, WaitQueue waitQueue) {

    this.partition = partition;
    this.queueSpec = queueSpec;
    this.waitQueue = waitQueue;
  }

  public abstract boolean tryAcquire(Permit permit);

  /**
   * Whether {@link #tryAcquire} may defer its decision by setting {@link Permit#pendingAcquire}.
   */
  public boolean isShared() {
    return false;
  }

  /**
   * Sets the listener of a {@linkplain #isShared shared} guard for rejections of observed calls,
   * which arrive after the call has proceeded.
   */
  public void setLateRejectionListener(Consumer<Permit> listener) {}

  /** Returns the guard for the rule's calls of {@code priority}, which shares this one's state. */
  public Guard forPriority(Priority priority) {
    return this;
  }

  /** Returns the guard for calls that must not be blocked, or null if they can skip this guard. */
  public @Nullable Guard createBypass() {
    return null;
  }

  /**
   * Whether the settings reject every call in the tier of {@code permit}, or in any tier if that is
   * null. Such a guard also rejects the statements of a request that has already written.
   */
  public boolean rejectsAllCalls(@Nullable Permit permit) {
    return false;
  }

  /** Whether the guard may call {@link Permit#getTraceId} when a call ends. */
  public boolean readsTraceId() {
    return false;
  }

  /** Refunds the permit of a call that never started. */
  public abstract void refundPermit(Permit permit);

  /** Whether {@link #recordOutcome} has any effect. */
  public boolean requiresOutcome() {
    return false;
  }

  /**
   * Whether the guard samples latency, which a call ended early by a nested rejection would distort
   * even as a success.
   */
  public boolean samplesLatency() {
    return false;
  }

  /** Records the outcome of an admitted call. */
  public void recordOutcome(Permit permit, CallOutcome outcome) {}

  /** Whether a call holds its permit until {@link #release}. */
  public boolean requiresRelease() {
    return false;
  }

  /** Releases the permit of an admitted call that no longer holds any resource. */
  public void release(Permit permit) {}

  /**
   * Whether permits become available with time, not when other calls end. {@link #estimateWait} can
   * then be called for a call that this guard has not rejected.
   */
  public boolean refillsOverTime() {
    return false;
  }

  /**
   * Fills in {@code permit} as a rejection would for the last of {@code callCount} calls with its
   * key, and returns whether waiting can ever lead to admission.
   */
  public boolean estimateWait(Permit permit, int callCount) {
    return false;
  }

  /** Returns the reason for the rejection, with the current values. */
  public abstract String describeRejection(Permit permit);

  /** Adds the current value of each of the guard's gauges to {@code values}. */
  public void collectGauges(Map<Gauge, Integer> values) {}

  /** Returns the number of permits that are not yet released. */
  public int getHeldPermitCount() {
    return 0;
  }

  /** Returns the key of the queue in which a call with {@code permit} waits. */
  public long getQueueKey(Permit permit) {
    return partition.isKeyed() ? permit.key : 0;
  }

  public final int getTier(Permit permit) {
    return partition.isKeyed() ? permit.tier : 0;
  }

  /** State can be passed to a replacement guard only if both have the same partition keys. */
  public final boolean hasSamePartitionKeys(PartitionSpec otherPartition) {
    return partition.keys.equals(otherPartition.keys);
  }

  /** Names the key and tier, never the key's value, which may be a credential. */
  public final String describeScope(Permit permit) {
    if (!partition.isKeyed()) {
      return "";
    }
    String keys = partition.keys.toString();
    return (permit.keyLabel != null
            ? " for " + permit.keyLabel
            : " per " + keys.substring(1, keys.length() - 1))
        + (permit.tier == 0 ? "" : " in tier " + partition.tiers.get(permit.tier - 1).name);
  }
}
