package dev.weir.guard.bulkhead.adaptive;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** Exponentially decayed counts of the admitted and rejected calls of one priority. */
final class RejectionRateTracker {
  /** Below this shed rate, the load counts as within capacity. */
  static final double SHEDDING_THRESHOLD = 0.02;

  /** The fraction of the counts that is retained in each period. */
  private static final double DECAY_FACTOR = 0.6;

  private final AtomicLong admissionCount = new AtomicLong();
  private final LongAdder rejectionCount = new LongAdder();
  private long lastAdmissionCount;
  private long lastRejectionCount;
  private double decayedAdmissions;
  private double decayedRejections;
  private double latestShedRate;

  /** Returns the call's sequence number. */
  long recordAdmission() {
    return admissionCount.incrementAndGet();
  }

  long getAdmissionCount() {
    return admissionCount.get();
  }

  void recordRejection() {
    rejectionCount.increment();
  }

  /**
   * Adds the calls since the previous invocation. This and the methods below are for one thread at
   * a time.
   */
  void applyDecay(long periodCount) {
    long currentAdmissions = admissionCount.get();
    long currentRejections = rejectionCount.sum();
    double idleDecay = Math.pow(DECAY_FACTOR, (double) (periodCount - 1));
    decayedAdmissions =
        idleDecay
            * (decayedAdmissions * DECAY_FACTOR
                + (double) (currentAdmissions - lastAdmissionCount));
    decayedRejections =
        idleDecay
            * (decayedRejections * DECAY_FACTOR
                + (double) (currentRejections - lastRejectionCount));
    long newRejections = currentRejections - lastRejectionCount;
    latestShedRate =
        newRejections
            / (double) Math.max(1, newRejections + currentAdmissions - lastAdmissionCount);
    lastAdmissionCount = currentAdmissions;
    lastRejectionCount = currentRejections;
  }

  boolean hasRecentCalls() {
    return decayedAdmissions + decayedRejections >= 0.5;
  }

  /** Like {@link #getShedRate}, but for the latest period only. */
  double getLatestShedRate() {
    return latestShedRate;
  }

  double getShedRate() {
    return hasRecentCalls() ? decayedRejections / (decayedAdmissions + decayedRejections) : 0;
  }
}
