package dev.weir.guard.bulkhead.adaptive;

import dev.weir.guard.bulkhead.AdaptiveConcurrencySpec;
import dev.weir.guard.bulkhead.ConcurrencySpec;
import dev.weir.guard.bulkhead.StripedSemaphore;
import dev.weir.rule.Priority;
import dev.weir.time.CpuContentionGauge;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The state of {@code concurrency = auto}, which survives a reload. It has no thread and no lock:
 * the first call that finds an update due performs it, while other calls use the current limits.
 */
final class AdaptiveLimit {
  private static final long NANOS_PER_MILLI = 1_000_000L;
  private static final long UPDATE_INTERVAL_NANOS = 10 * NANOS_PER_MILLI;
  private static final long DECAY_PERIOD_NANOS = 200 * NANOS_PER_MILLI;
  private static final long STANDBY_DELAY_NANOS = 1_500 * NANOS_PER_MILLI;
  private static final long UPDATE_IN_PROGRESS = Long.MAX_VALUE;

  private static final int MAX_SLACK = 40;

  /**
   * While calls of one priority are being shed, lower priorities get at most this fraction of its
   * limit.
   */
  private static final double LOWER_PRIORITY_FACTOR = 0.6;

  private static final int PRIORITY_COUNT = Priority.values().length;

  final LatencySampler sampler = new LatencySampler();
  final LongRunningCallCounter longRunningCalls = new LongRunningCallCounter();

  private final LimitController controller;
  private final RejectionRateTracker[] rejectionTrackers = {
    new RejectionRateTracker(), new RejectionRateTracker(), new RejectionRateTracker()
  };
  private final AtomicIntegerArray limits = new AtomicIntegerArray(PRIORITY_COUNT);
  private final AtomicLong nextUpdateNanos = new AtomicLong();
  private volatile double baselineNanos = Double.NaN;
  private long lastDecayNanos;
  private long lastSheddingNanos;

  AdaptiveLimit(CpuContentionGauge cpuGauge) {
    controller = new LimitController(cpuGauge);
    publishLimits();
  }

  RejectionRateTracker getRejectionTracker(Priority priority) {
    return rejectionTrackers[priority.rank];
  }

  /** Returns the limit before the floor and the ceiling apply, excluding long-running calls. */
  int getLimit(Priority priority) {
    return limits.get(priority.rank);
  }

  /** False while there is no baseline. */
  boolean isSlow(long latencyNanos) {
    return latencyNanos > baselineNanos;
  }

  boolean isUpdateDue(long now) {
    return now >= nextUpdateNanos.get();
  }

  /** Returns false if another thread has performed or is performing the update. */
  boolean tryUpdate(
      long now, AdaptiveConcurrencySpec spec, boolean observing, StripedSemaphore semaphore) {
    long scheduledNanos = nextUpdateNanos.get();
    if (now < scheduledNanos
        || !nextUpdateNanos.compareAndSet(scheduledNanos, UPDATE_IN_PROGRESS)) {
      return false;
    }
    try {
      processSamples(now, spec, observing, semaphore.getAcquiredCount());
      longRunningCalls.advanceEpochIfDue(now, sampler.getLongRunningThresholdNanos(), semaphore);
      publishLimits();
    } finally {
      nextUpdateNanos.set(now + UPDATE_INTERVAL_NANOS);
    }
    return true;
  }

  private void processSamples(
      long now, AdaptiveConcurrencySpec spec, boolean observing, int inFlightCount) {
    long periodCount = (now - lastDecayNanos) / DECAY_PERIOD_NANOS;
    lastDecayNanos = periodCount > 0 ? now : lastDecayNanos;
    double shedRate = 0;
    double latestShedRate = 0;
    long completedCount = -inFlightCount;
    for (RejectionRateTracker tracker : rejectionTrackers) {
      if (periodCount > 0) {
        tracker.applyDecay(periodCount);
      }
      latestShedRate = Math.max(latestShedRate, tracker.getLatestShedRate());
      completedCount += tracker.getAdmissionCount();
      shedRate = Math.max(shedRate, tracker.getShedRate());
    }
    if (controller.isInStandby() || shedRate >= RejectionRateTracker.SHEDDING_THRESHOLD) {
      lastSheddingNanos = now;
    } else if (now - lastSheddingNanos >= STANDBY_DELAY_NANOS) {
      controller.enterStandby();
    }
    SampleWindow sampleWindow = sampler.pollWindow(now, completedCount);
    if (sampleWindow == null && controller.isInStandby()) {
      sampleWindow = sampler.estimateWindow(now, completedCount, inFlightCount, baselineNanos);
    }
    if (sampleWindow == null) {
      return;
    }
    if (observing) {
      controller.onObservedWindow(sampleWindow, now);
    } else {
      controller.onEnforcedWindow(sampleWindow, latestShedRate, spec.floor, now);
    }
    // The next sampled calls must be admitted under the new limits.
    publishLimits();
    sampler.resetWindow();
  }

  private void publishLimits() {
    baselineNanos = controller.getBaselineNanos();
    double maxLimit = ConcurrencySpec.UNLIMITED;
    for (int rank = PRIORITY_COUNT - 1; rank >= 0; rank--) {
      if (!controller.isInStandby()) {
        maxLimit = Math.min(maxLimit, computeLimit(rank));
      }
      limits.set(rank, (int) maxLimit);
      if (!controller.isInStandby()
          && rejectionTrackers[rank].getShedRate() >= RejectionRateTracker.SHEDDING_THRESHOLD) {
        maxLimit *= LOWER_PRIORITY_FACTOR;
      }
    }
  }

  /**
   * A tight limit rejects bursts for which there is capacity. The slack therefore grows as the shed
   * rate falls, so that shedding stops entirely once the load is within capacity.
   */
  private double computeLimit(int rank) {
    double shedRate = rejectionTrackers[rank].getShedRate();
    if (controller.isProbing()
        && (shedRate >= RejectionRateTracker.SHEDDING_THRESHOLD || isLowestActivePriority(rank))) {
      return controller.getLimit();
    }
    double slack = Math.max(0, Math.min(MAX_SLACK, 2 / shedRate - 4));
    return controller.getLimit() + slack;
  }

  private boolean isLowestActivePriority(int rank) {
    for (int lowerRank = 0; lowerRank < rank; lowerRank++) {
      if (rejectionTrackers[lowerRank].hasRecentCalls()) {
        return false;
      }
    }
    return true;
  }
}
