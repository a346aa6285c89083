package dev.weir.guard.bulkhead.adaptive;

import dev.weir.time.CpuContentionGauge;
import org.jspecify.annotations.Nullable;

/**
 * Computes the concurrency limit from successive sample windows. It stays in standby, with no
 * limit, until its {@link QueueingDetector} detects a queue. It then measures the baseline latency
 * with a {@link BaselineLatencyProbe}, and keeps the limit slightly above the estimated capacity:
 * the maximum number of calls that are served without queueing. For one thread at a time.
 */
final class LimitController {
  /** Allows a queue just long enough that a call is waiting when another completes. */
  private static final double HEADROOM = 1.3;

  /**
   * High latency variance makes the capacity estimate imprecise, and a short queue barely affects
   * its p99.
   */
  private static final double MAX_EXTRA_HEADROOM = 0.3;

  private static final double SMOOTHING_FACTOR = 0.3;

  /** A capacity change beyond these ratios may mean that the baseline has changed. */
  private static final double CAPACITY_DECREASE_RATIO = 0.7;

  private static final double CAPACITY_INCREASE_RATIO = 1.2;

  /** Below this shed rate, a probe would cause most of the shedding. */
  private static final double HIGH_SHED_RATE = 0.15;

  private static final long NANOS_PER_SECOND = 1_000_000_000L;
  private static final long MIN_PROBE_INTERVAL_NANOS = 10 * NANOS_PER_SECOND;
  private static final long MAX_PROBE_INTERVAL_NANOS = 120 * NANOS_PER_SECOND;
  private static final int PROBE_INTERVAL_FACTOR = 25;

  private final CpuContentionGauge cpuGauge;

  /** Non-null only in standby. */
  private @Nullable QueueingDetector detector;

  private @Nullable BaselineLatencyProbe probe;
  private @Nullable SampleWindow baseline;
  private double headroom = HEADROOM;
  private double estimatedCapacity;
  private double capacityAtProbe;
  private long lastProbeNanos;
  private long probeIntervalNanos;

  LimitController(CpuContentionGauge cpuGauge) {
    this.cpuGauge = cpuGauge;
    detector = new QueueingDetector(null, cpuGauge);
  }

  boolean isInStandby() {
    return detector != null;
  }

  boolean isProbing() {
    return probe != null;
  }

  /** Returns the limit on in-flight calls. Not valid in standby. */
  double getLimit() {
    return probe != null ? probe.getLimit() : headroom * estimatedCapacity + 1;
  }

  /** Returns NaN until there is a baseline. */
  double getBaselineNanos() {
    return baseline == null ? Double.NaN : baseline.getMeanLatencyNanos();
  }

  void enterStandby() {
    detector = new QueueingDetector(baseline, cpuGauge);
    probe = null;
  }

  /** Processes a window sampled while the limit was enforced. */
  void onEnforcedWindow(SampleWindow sampleWindow, double shedRate, int floor, long now) {
    if (sampleWindow.getSampleCount() == 0) {
      if (probe != null) {
        enterStandby();
      }
    } else if (probe != null) {
      advanceProbe(probe, sampleWindow, floor, now);
    } else if (detector == null && baseline != null) {
      updateCapacity(sampleWindow, baseline, shedRate, now);
    } else if (detector == null || detectQueueing(detector, sampleWindow, now)) {
      probe = BaselineLatencyProbe.createForSearch(sampleWindow, baseline);
    }
  }

  /** Processes a window sampled in observe mode, in which a probe would have no effect. */
  void onObservedWindow(SampleWindow sampleWindow, long now) {
    probe = null;
    probeIntervalNanos = 0;
    if (detector != null && sampleWindow.getSampleCount() > 0) {
      detectQueueing(detector, sampleWindow, now);
    }
  }

  private boolean detectQueueing(
      QueueingDetector activeDetector, SampleWindow sampleWindow, long now) {
    boolean isQueueing = activeDetector.detectQueueing(sampleWindow, now);
    baseline = activeDetector.getBaseline();
    if (isQueueing) {
      detector = null;
      estimatedCapacity =
          baseline == null
              ? sampleWindow.getMeanInFlight() / 2
              : sampleWindow.estimateInService(baseline);
    }
    return isQueueing;
  }

  private void advanceProbe(
      BaselineLatencyProbe activeProbe, SampleWindow sampleWindow, int floor, long now) {
    SampleWindow measuredBaseline = activeProbe.processWindow(sampleWindow, floor);
    if (measuredBaseline != null) {
      baseline = measuredBaseline;
      probe = null;
      estimatedCapacity = activeProbe.getEstimatedCapacity();
      capacityAtProbe = estimatedCapacity;
      lastProbeNanos = now;
      long intervalNanos = PROBE_INTERVAL_FACTOR * (now - sampleWindow.startNanos);
      probeIntervalNanos =
          Math.max(MIN_PROBE_INTERVAL_NANOS, Math.min(MAX_PROBE_INTERVAL_NANOS, intervalNanos));
      // An unconfirmed baseline may be an outlier or still changing, so probe again sooner.
      probeIntervalNanos /= activeProbe.isConfirmed() ? 1 : 3;
      headroom =
          HEADROOM
              + Math.max(
                  0,
                  Math.min(MAX_EXTRA_HEADROOM, (measuredBaseline.getRelativeVariance() - 1) / 8));
    }
  }

  private void updateCapacity(
      SampleWindow sampleWindow, SampleWindow noLoadBaseline, double shedRate, long now) {
    double inServiceCount = sampleWindow.estimateInService(noLoadBaseline);
    if (sampleWindow.getMeanInFlight() < estimatedCapacity && inServiceCount < estimatedCapacity) {
      // The load was too low to measure the capacity.
      return;
    }
    estimatedCapacity *=
        Math.pow(
            inServiceCount / estimatedCapacity,
            SMOOTHING_FACTOR / Math.max(1, 10 * sampleWindow.getRelativeError()));
    boolean capacityChanged =
        estimatedCapacity < CAPACITY_DECREASE_RATIO * capacityAtProbe
            || estimatedCapacity > CAPACITY_INCREASE_RATIO * capacityAtProbe;
    long intervalNanos =
        capacityChanged && shedRate > HIGH_SHED_RATE ? probeIntervalNanos / 6 : probeIntervalNanos;
    if (now - lastProbeNanos >= intervalNanos
        && shedRate >= RejectionRateTracker.SHEDDING_THRESHOLD) {
      probe = BaselineLatencyProbe.createForVerification(sampleWindow, noLoadBaseline);
    }
  }
}
