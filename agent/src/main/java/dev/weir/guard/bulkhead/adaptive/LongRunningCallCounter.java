package dev.weir.guard.bulkhead.adaptive;

import dev.weir.guard.bulkhead.StripedSemaphore;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Counts the in-flight calls that are unusually old: streams, downloads and long polls. They do not
 * indicate queueing, so they do not count against a limit derived from latency. Each epoch starts
 * from a new count, so the error from a race with an epoch change disappears a few epochs later.
 */
final class LongRunningCallCounter {
  private static final int EPOCH_COUNT = 4;

  /** For each recent epoch, the number of calls that were in flight at its start and still are. */
  private final AtomicIntegerArray survivorCounts = new AtomicIntegerArray(EPOCH_COUNT);

  private volatile long currentEpoch = EPOCH_COUNT;
  private long epochStartNanos;

  /** Returns the value that a call starting now must pass to {@link #onCallEnded}. */
  long getCurrentEpoch() {
    return currentEpoch;
  }

  void onCallEnded(long startEpoch) {
    long latestEpoch = currentEpoch;
    for (long epoch = Math.max(startEpoch, latestEpoch - EPOCH_COUNT) + 1;
        epoch <= latestEpoch;
        epoch++) {
      survivorCounts.decrementAndGet((int) (epoch % EPOCH_COUNT));
    }
  }

  int getCount() {
    return Math.max(0, survivorCounts.get((int) ((currentEpoch + 1) % EPOCH_COUNT)));
  }

  /** For one thread at a time. */
  void advanceEpochIfDue(long now, long thresholdNanos, StripedSemaphore semaphore) {
    if (now - epochStartNanos >= thresholdNanos / (EPOCH_COUNT - 1)) {
      epochStartNanos = now;
      long nextEpoch = currentEpoch + 1;
      survivorCounts.set((int) (nextEpoch % EPOCH_COUNT), semaphore.getInFlightCount());
      currentEpoch = nextEpoch;
    }
  }
}
