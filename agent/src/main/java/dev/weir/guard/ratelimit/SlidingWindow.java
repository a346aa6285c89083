package dev.weir.guard.ratelimit;

import java.util.Arrays;

/**
 * Never admits more than its capacity in any period. Up to a capacity of {@link #SLOT_COUNT}, it
 * logs the time of each call. Above that, all calls in one hundredth of the period are logged at
 * the time of the last, which can only cause extra rejections.
 */
final class SlidingWindow extends WindowAlgorithm {
  private static final int SLOT_COUNT = 100;
  private static final long[] EMPTY = {};

  /** Pairs of a time and a count, oldest first, from {@code startIndex} up to {@code endIndex}. */
  private long[] log = EMPTY;

  private int startIndex;
  private int endIndex;
  private int loggedCount;

  SlidingWindow(RateParameters rateParameters) {
    super(rateParameters);
  }

  @Override
  long getPeriodStartNanos(long atNanos) {
    return atNanos;
  }

  private boolean hasExpired(int entryIndex, long now) {
    return log[entryIndex] + rateParameters.periodNanos <= now;
  }

  private long getLatestEntryNanos() {
    return startIndex == endIndex ? 0 : log[endIndex - 2];
  }

  @Override
  long getUsedCount(long now) {
    long usedCount = loggedCount;
    for (int i = startIndex; i < endIndex && hasExpired(i, now); i += 2) {
      usedCount -= log[i + 1];
    }
    return usedCount;
  }

  @Override
  long getWaitWithinCapacityNanos(long now, long callCount) {
    // The latest entry is in the future if an observed call has a simulated wait for it.
    long atNanos = getLatestEntryNanos();
    long excess = loggedCount + callCount - rateParameters.capacity;
    for (int i = startIndex; excess > 0; i += 2) {
      excess -= log[i + 1];
      atNanos = Math.max(atNanos, log[i] + rateParameters.periodNanos);
    }
    return Math.max(0, atNanos - now);
  }

  @Override
  public void consumeCalls(long now, long callCount) {
    for (; startIndex < endIndex && hasExpired(startIndex, now); startIndex += 2) {
      loggedCount -= (int) log[startIndex + 1];
    }
    if (callCount == 0) {
      return;
    }
    loggedCount += (int) callCount;
    long slotNanos =
        rateParameters.capacity <= SLOT_COUNT
            ? 1
            : Math.max(1, rateParameters.periodNanos / SLOT_COUNT);
    if (startIndex < endIndex && now / slotNanos <= getLatestEntryNanos() / slotNanos) {
      log[endIndex - 2] = Math.max(now, getLatestEntryNanos());
      log[endIndex - 1] += callCount;
      return;
    }
    if (endIndex == log.length) {
      int length = endIndex - startIndex;
      log = Arrays.copyOfRange(log, startIndex, startIndex + length + 2 + length / 4 * 2);
      startIndex = 0;
      endIndex = length;
    }
    log[endIndex++] = now;
    log[endIndex++] = callCount;
  }

  @Override
  public void refundCall(long now, long acquiredAtNanos) {
    if (acquiredAtNanos + rateParameters.periodNanos <= now) {
      return;
    }
    int entryIndex = endIndex;
    while (entryIndex > startIndex && log[entryIndex - 2] >= acquiredAtNanos) {
      entryIndex -= 2;
    }
    if (entryIndex < endIndex) {
      loggedCount--;
      if (--log[entryIndex + 1] == 0) {
        endIndex -= 2;
        System.arraycopy(log, entryIndex + 2, log, entryIndex, endIndex - entryIndex);
      }
    }
  }

  @Override
  long getFullAtNanos() {
    return startIndex == endIndex ? 0 : getLatestEntryNanos() + rateParameters.periodNanos;
  }

  @Override
  public void initializeUsage(long now, double usedFraction, long untilNanos) {
    consumeCalls(Math.min(now, untilNanos - rateParameters.periodNanos), toCallCount(usedFraction));
  }

  /** If the period is unchanged, logged calls keep their expiry times. */
  @Override
  public void inheritUsage(RateLimitAlgorithm oldState, long now) {
    if (!(oldState instanceof SlidingWindow)
        || oldState.rateParameters.periodNanos != rateParameters.periodNanos) {
      super.inheritUsage(oldState, now);
      return;
    }
    SlidingWindow oldWindow = (SlidingWindow) oldState;
    long cumulativeCount = 0;
    for (int i = oldWindow.startIndex; i < oldWindow.endIndex; i += 2) {
      if (!oldWindow.hasExpired(i, now)) {
        cumulativeCount += oldWindow.log[i + 1];
        consumeCalls(
            Math.min(now, oldWindow.log[i]),
            toCallCount((double) cumulativeCount / oldState.rateParameters.capacity) - loggedCount);
      }
    }
  }
}
