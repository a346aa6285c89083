package dev.weir.guard.bulkhead;

import dev.weir.guard.StripeLayout;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jspecify.annotations.Nullable;

/**
 * An exact, low-contention count of in-flight calls. While many permits are free, a released permit
 * is cached in its thread's stripe, still counted, for the next call on that stripe. The stripes
 * are drained and closed before any rejection, so a rejection is always based on the exact count.
 */
public final class StripedSemaphore {
  private static final int EMPTY = 0;
  private static final int CACHED = 1;
  private static final int CLOSED = 2;

  /** In-flight calls plus cached permits. */
  private final AtomicInteger acquiredCount = new AtomicInteger();

  private volatile int maxPermits;

  /** Null until two threads contend, and whenever the stripes are closed. */
  private volatile @Nullable AtomicIntegerArray stripes;

  public synchronized void setMaxPermits(int permitCount) {
    maxPermits = permitCount;
    closeStripes();
  }

  public boolean tryAcquire(int threadHash) {
    AtomicIntegerArray cells = stripes;
    return (cells != null
            && cells.compareAndSet(StripeLayout.getCellIndex(threadHash), CACHED, EMPTY))
        || tryAcquireShared()
        || closeStripesAndTryAcquire();
  }

  private boolean tryAcquireShared() {
    while (true) {
      int count = acquiredCount.get();
      if (count >= maxPermits) {
        return false;
      }
      if (acquiredCount.compareAndSet(count, count + 1)) {
        return true;
      }
      if (stripes == null && hasSpareCapacity()) {
        openStripes();
      }
    }
  }

  private synchronized boolean closeStripesAndTryAcquire() {
    closeStripes();
    return tryAcquireShared();
  }

  /**
   * Acquires a permit if fewer than {@code limit} are acquired. Returns the new count, or 0 on
   * failure.
   */
  public int tryAcquireBelow(int limit) {
    for (int count = acquiredCount.get(); count < limit; count = acquiredCount.get()) {
      if (acquiredCount.compareAndSet(count, count + 1)) {
        return count + 1;
      }
    }
    return 0;
  }

  /** Lock-free. Equals {@link #getInFlightCount} while the stripes are closed. */
  public int getAcquiredCount() {
    return acquiredCount.get();
  }

  /** Counts a call that was admitted elsewhere, regardless of the maximum. */
  public void forceAcquire() {
    acquiredCount.incrementAndGet();
  }

  public void release(int threadHash) {
    AtomicIntegerArray cells = stripes;
    if (cells == null
        || !cells.compareAndSet(StripeLayout.getCellIndex(threadHash), EMPTY, CACHED)) {
      acquiredCount.decrementAndGet();
    }
  }

  public synchronized int getInFlightCount() {
    closeStripes();
    return acquiredCount.get();
  }

  private boolean hasSpareCapacity() {
    return acquiredCount.get() + StripeLayout.STRIPE_COUNT <= maxPermits / 2;
  }

  private synchronized void openStripes() {
    if (stripes == null && hasSpareCapacity()) {
      stripes = new AtomicIntegerArray(StripeLayout.ARRAY_LENGTH);
    }
  }

  private void closeStripes() {
    AtomicIntegerArray cells = stripes;
    stripes = null;
    for (int stripe = 0; cells != null && stripe < StripeLayout.STRIPE_COUNT; stripe++) {
      if (cells.getAndSet(StripeLayout.getCellIndex(stripe), CLOSED) == CACHED) {
        acquiredCount.decrementAndGet();
      }
    }
  }
}
