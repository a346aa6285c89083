package dev.weir.guard.circuitbreaker;

import dev.weir.guard.Permit;
import dev.weir.guard.StripedSuccessCounter;
import dev.weir.guard.circuitbreaker.CircuitBreakerSpec.Thresholds;
import dev.weir.rule.text.TextFormat;
import dev.weir.time.Clock;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Counts the recent calls of a closed circuit in ten slots of its window, and decides whether to
 * open it. While a success can neither open the circuit nor reset the consecutive failures,
 * successes go to a lock-free counter, and the next call that takes the lock adds them to the slot
 * that was current.
 */
final class SlidingWindowMetrics {
  private static final int SLOT_COUNT = 10;
  private static final int CALLS_OFFSET = 0;
  private static final int FAILED_OFFSET = SLOT_COUNT;
  private static final int SLOW_OFFSET = 2 * SLOT_COUNT;

  private final StripedSuccessCounter lockFreeSuccesses = new StripedSuccessCounter();
  private volatile long lockFreeUntilNanos;

  /** Saturating ints, to keep the circuits of a keyed breaker small. */
  private final int[] counts = new int[3 * SLOT_COUNT];

  private int currentSlot;
  private long slotEndNanos;
  private int consecutiveFailures;
  private long firstFailureNanos;

  boolean tryRecordSuccessLockFree(Permit permit, long coarseNowNanos) {
    if (coarseNowNanos >= lockFreeUntilNanos) {
      return false;
    }
    lockFreeSuccesses.increment(permit);
    return true;
  }

  /**
   * Records a call, and returns the reason to open the circuit, or null. Requires the circuit's
   * lock.
   */
  @Nullable String recordCall(Thresholds thresholds, boolean failed, boolean slow, long now) {
    long slotNanos = Math.max(1, thresholds.windowNanos / SLOT_COUNT);
    advanceWindow(slotNanos, now);
    addToCurrentSlot(CALLS_OFFSET, 1);
    addToCurrentSlot(FAILED_OFFSET, failed ? 1 : 0);
    addToCurrentSlot(SLOW_OFFSET, slow ? 1 : 0);
    if (!failed) {
      consecutiveFailures = 0;
    } else if (consecutiveFailures++ == 0) {
      firstFailureNanos = now;
    }
    long callCount = sumSlots(CALLS_OFFSET);
    long failureCount = sumSlots(FAILED_OFFSET);
    String reason =
        findReasonToOpen(thresholds, callCount, failureCount, sumSlots(SLOW_OFFSET), now);
    boolean allowsLockFree =
        reason == null
            && consecutiveFailures == 0
            && (failureCount == 0 || callCount >= thresholds.minCalls)
            && slotNanos >= Clock.COARSE_RESOLUTION_NANOS;
    lockFreeUntilNanos = allowsLockFree ? slotEndNanos : 0;
    return reason;
  }

  private @Nullable String findReasonToOpen(
      Thresholds thresholds, long callCount, long failureCount, long slowCount, long now) {
    if (thresholds.consecutiveFailures > 0
        && consecutiveFailures >= thresholds.consecutiveFailures
        && now - firstFailureNanos >= thresholds.consecutiveSpanNanos) {
      return TextFormat.formatCount(consecutiveFailures, "failure") + " in a row";
    }
    if (callCount < thresholds.minCalls) {
      return null;
    }
    if (reachesRate(failureCount, callCount, thresholds.failureRate)) {
      return failureCount
          + " of "
          + callCount
          + " calls failed in "
          + TextFormat.formatDuration(thresholds.windowNanos);
    }
    if (thresholds.slowCallNanos > 0
        && reachesRate(slowCount, callCount, thresholds.slowCallRate)) {
      return slowCount
          + " of "
          + callCount
          + " calls took over "
          + TextFormat.formatDuration(thresholds.slowCallNanos);
    }
    return null;
  }

  /** With a margin, since 7% of 100 is a little over 7 in floating point. */
  private static boolean reachesRate(long count, long total, double thresholdRate) {
    return count > 0 && count >= total * thresholdRate * (1 - 1e-12);
  }

  private void addToCurrentSlot(int offset, long callCount) {
    counts[offset + currentSlot] =
        (int) Math.min(Integer.MAX_VALUE, counts[offset + currentSlot] + callCount);
  }

  private void advanceWindow(long slotNanos, long now) {
    addToCurrentSlot(CALLS_OFFSET, lockFreeSuccesses.drainCount(slotEndNanos <= now));
    for (int i = 0; i < SLOT_COUNT && slotEndNanos <= now; i++) {
      currentSlot = (currentSlot + 1) % SLOT_COUNT;
      counts[CALLS_OFFSET + currentSlot] = 0;
      counts[FAILED_OFFSET + currentSlot] = 0;
      counts[SLOW_OFFSET + currentSlot] = 0;
      slotEndNanos += slotNanos;
    }
    slotEndNanos = now - now % slotNanos + slotNanos;
  }

  private long sumSlots(int offset) {
    long sum = 0;
    for (int i = offset; i < offset + SLOT_COUNT; i++) {
      sum += counts[i];
    }
    return sum;
  }

  void clear() {
    Arrays.fill(counts, 0);
    lockFreeSuccesses.drainCount(true);
    consecutiveFailures = 0;
  }
}
