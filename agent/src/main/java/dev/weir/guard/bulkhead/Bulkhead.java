package dev.weir.guard.bulkhead;

import dev.weir.guard.Gauge;
import dev.weir.guard.Guard;
import dev.weir.guard.KeyState;
import dev.weir.guard.KeyTable;
import dev.weir.guard.KeyTable.Shard;
import dev.weir.guard.Permit;
import dev.weir.guard.WaitQueue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@code concurrency} guard. A key is tracked only while it has calls in flight. */
public class Bulkhead extends Guard {
  private static final int KEY_TABLE_FULL = -1;

  /**
   * Table entries are freed by other keys' calls, which wake only their own queues, so waiters must
   * poll.
   */
  private static final long TABLE_FULL_RETRY_NANOS = 50_000_000L;

  private static final class KeyInFlightCount extends KeyState {
    int inFlightCount;

    @Override
    public long getRetainUntilNanos(long now) {
      return inFlightCount > 0 ? PINNED : 0;
    }
  }

  private final int[] limitsByTier;

  /** Counts all keys together, so that in-flight calls stay counted when {@code per} is removed. */
  public final StripedSemaphore semaphore;

  private final @Nullable KeyTable<KeyInFlightCount> countsByKey;

  public Bulkhead(ConcurrencySpec spec, @Nullable Bulkhead previous) {
    super(spec.partition, spec.queue, previous == null ? new WaitQueue() : previous.waitQueue);
    limitsByTier = new int[spec.maxCallsByTier.size()];
    for (int tier = 0; tier < limitsByTier.length; tier++) {
      limitsByTier[tier] = spec.maxCallsByTier.get(tier);
    }
    semaphore = previous == null ? new StripedSemaphore() : previous.semaphore;
    if (!partition.isKeyed()) {
      semaphore.setMaxPermits(limitsByTier[0]);
    }
    if (previous != null && previous.hasSamePartitionKeys(partition)) {
      countsByKey = previous.countsByKey;
    } else {
      countsByKey = partition.isKeyed() ? new KeyTable<>(partition.maxKeys) : null;
    }
  }

  /**
   * Returns the current maximum of in-flight calls; with {@code per}, that of a key in no tier.
   * Returns {@link ConcurrencySpec#UNLIMITED} while there is no bound.
   */
  public int getLimit() {
    return limitsByTier[0];
  }

  @Override
  public void collectGauges(Map<Gauge, Integer> values) {
    int limit = partition.isKeyed() ? ConcurrencySpec.UNLIMITED : getLimit();
    if (limit != ConcurrencySpec.UNLIMITED) {
      values.put(BulkheadGauges.LIMIT, limit);
    }
  }

  @Override
  public final Guard createBypass() {
    return new UnboundedBulkhead(this);
  }

  @Override
  public int getHeldPermitCount() {
    return semaphore.getInFlightCount();
  }

  @Override
  public boolean tryAcquire(Permit permit) {
    if (countsByKey != null) {
      return tryAcquire(countsByKey.getShard(permit.key), permit);
    }
    return semaphore.tryAcquire(permit.stripe)
        || rejectCall(permit, Math.max(limitsByTier[0], semaphore.getInFlightCount()));
  }

  private boolean tryAcquire(Shard<KeyInFlightCount> shard, Permit permit) {
    synchronized (shard) {
      KeyInFlightCount state = shard.get(permit.key);
      int inFlightCount = state == null ? 0 : state.inFlightCount;
      if (inFlightCount >= limitsByTier[permit.tier]) {
        return rejectCall(permit, inFlightCount);
      }
      if (state == null) {
        state = new KeyInFlightCount();
        state.key = permit.key;
        if (!shard.add(state, partition.maxKeys, 0)) {
          return rejectCall(permit, KEY_TABLE_FULL);
        }
      }
      semaphore.forceAcquire();
      state.inFlightCount++;
    }
    return true;
  }

  /** Counts a call as in flight regardless of the limit. {@link #release} undoes it. */
  public void forceAcquire(Permit permit) {
    if (countsByKey == null) {
      semaphore.forceAcquire();
      return;
    }
    Shard<KeyInFlightCount> shard = countsByKey.getShard(permit.key);
    synchronized (shard) {
      KeyInFlightCount state = shard.get(permit.key);
      if (state == null) {
        state = new KeyInFlightCount();
        state.key = permit.key;
        // If the table is full, the call is counted only in the total.
        shard.add(state, partition.maxKeys, 0);
      }
      semaphore.forceAcquire();
      state.inFlightCount++;
    }
  }

  private static boolean rejectCall(Permit permit, int inFlightCount) {
    permit.guardData = inFlightCount;
    permit.retryAfterNanos = inFlightCount == KEY_TABLE_FULL ? TABLE_FULL_RETRY_NANOS : 0;
    return false;
  }

  @Override
  public void refundPermit(Permit permit) {
    release(permit);
  }

  @Override
  public final boolean requiresRelease() {
    return true;
  }

  @Override
  public final void release(Permit permit) {
    if (countsByKey == null) {
      semaphore.release(permit.stripe);
    } else {
      releaseKeyed(countsByKey.getShard(permit.key), permit);
    }
    try {
      onReleased(permit);
    } catch (Throwable e) {
      permit.isReleased = true;
      throw e;
    }
  }

  private void releaseKeyed(Shard<KeyInFlightCount> shard, Permit permit) {
    synchronized (shard) {
      KeyInFlightCount state = shard.get(permit.key);
      if (state != null && state.inFlightCount == 1) {
        shard.remove(permit.key);
      }
      semaphore.release(permit.stripe);
      if (state != null) {
        state.inFlightCount--;
      }
    }
  }

  /** Called after a permit has been released. */
  public void onReleased(Permit permit) {
    if (countsByKey != null) {
      waitQueue.wakeHead(permit.key);
    }
    // Calls that arrived after per was removed wait in the unkeyed queue.
    waitQueue.wakeUnkeyedQueues();
  }

  @Override
  public boolean estimateWait(Permit permit, int callCount) {
    int limit = limitsByTier[getTier(permit)];
    // A key that does not fit in the table has no in-flight call whose release would wake it.
    if (countsByKey != null
        && permit.guardData == KEY_TABLE_FULL
        && waitQueue.getQueueLength(permit.key) <= 1) {
      return false;
    }
    rejectCall(permit, limit);
    return limit > 0;
  }

  @Override
  public String describeRejection(Permit permit) {
    if (permit.guardData == KEY_TABLE_FULL) {
      return "concurrency is tracking its max-keys of " + partition.maxKeys;
    }
    return "concurrency: "
        + permit.guardData
        + " of "
        + limitsByTier[getTier(permit)]
        + " running"
        + describeScope(permit);
  }
}
