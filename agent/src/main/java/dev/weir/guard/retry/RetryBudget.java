package dev.weir.guard.retry;

/**
 * Caps a rule's retries at a fraction of its calls in the last ten seconds, to prevent retry
 * storms.
 */
public final class RetryBudget {
  /** The retries that are allowed in the window regardless of the call count. */
  private static final int MIN_RETRIES = 10;

  private static final int SLOT_COUNT = 10;
  private static final long SLOT_NANOS = 1_000_000_000L;

  private final long[] callCounts = new long[SLOT_COUNT];
  private final long[] retryCounts = new long[SLOT_COUNT];
  private long latestSlot;

  public synchronized void recordCall(long now) {
    callCounts[advanceWindow(now)]++;
  }

  public synchronized boolean tryAcquireRetry(double maxRetryRatio, long now) {
    int slot = advanceWindow(now);
    long recentCalls = 0;
    long recentRetries = 0;
    for (int i = 0; i < SLOT_COUNT; i++) {
      recentCalls += callCounts[i];
      recentRetries += retryCounts[i];
    }
    if (recentRetries >= Math.max(MIN_RETRIES, (long) (maxRetryRatio * recentCalls))) {
      return false;
    }
    retryCounts[slot]++;
    return true;
  }

  private int advanceWindow(long now) {
    long slot = Math.max(latestSlot, now / SLOT_NANOS);
    for (long staleSlot = Math.max(latestSlot, slot - SLOT_COUNT) + 1;
        staleSlot <= slot;
        staleSlot++) {
      callCounts[(int) (staleSlot % SLOT_COUNT)] = 0;
      retryCounts[(int) (staleSlot % SLOT_COUNT)] = 0;
    }
    latestSlot = slot;
    return (int) (slot % SLOT_COUNT);
  }
}
