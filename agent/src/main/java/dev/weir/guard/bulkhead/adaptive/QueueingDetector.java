package dev.weir.guard.bulkhead.adaptive;

import dev.weir.time.CpuContentionGauge;
import org.jspecify.annotations.Nullable;

/**
 * Detects a standing queue while nothing is shed. High latency alone is not sufficient: a
 * dependency may be slower, or the call mix may have changed. The high latency must persist, the
 * queue must not be draining, and one of these must hold: latency correlates with the in-flight
 * count, that count is constant, or threads wait for the CPU. The last is needed because a
 * CPU-throttled container admits calls in bursts, which hides the other two.
 */
final class QueueingDetector {
  private static final double HIGH_LATENCY_LOG_RATIO = Math.log(1.7);
  private static final long MIN_QUEUEING_NANOS = 1_500_000_000L;

  /** A shorter queue is explained by random arrivals. */
  private static final int MIN_QUEUE_LENGTH = 12;

  /**
   * Until the baseline is trusted, this many in-flight calls may be a queue regardless of latency.
   */
  private static final int HIGH_IN_FLIGHT_COUNT = 64;

  private static final long BASELINE_TRUST_NANOS = 5_000_000_000L;
  private static final double THROTTLED_SLOWDOWN = 3;
  private static final double DRAINING_RATIO = 0.8;

  /** How many windows of samples each moving average retains. */
  private static final int RECENT_WINDOW_COUNT = 4;

  private static final int BASELINE_WINDOW_COUNT = 20;

  private final CpuContentionGauge cpuGauge;
  private @Nullable SampleWindow baseline;
  private @Nullable SampleWindow recentAverage;

  /** Whether the baseline is known to have been measured without a queue. */
  private boolean isBaselineTrusted;

  /** The start of the current period with no sign of a queue, or 0. */
  private long noQueueSinceNanos;

  /** The merged windows of a high-latency period, except the first, which overlaps its onset. */
  private @Nullable SampleWindow highLatencyPeriod;

  private double peakInFlight;

  /** The start of the current period with signs of a queue, draining or not. */
  private long suspectedSinceNanos;

  private boolean isCpuThrottled;

  /** {@code baseline} is the result of a probe, or null. */
  QueueingDetector(@Nullable SampleWindow baseline, CpuContentionGauge cpuGauge) {
    this.cpuGauge = cpuGauge;
    this.baseline = baseline;
    isBaselineTrusted = baseline != null;
  }

  @Nullable SampleWindow getBaseline() {
    return baseline;
  }

  boolean detectQueueing(SampleWindow sampleWindow, long now) {
    boolean highLatency = hasHighLatency(sampleWindow);
    boolean wasCpuThrottled = isCpuThrottled;
    isCpuThrottled =
        (highLatency || (!isBaselineTrusted && sampleWindow.getMeanInFlight() >= MIN_QUEUE_LENGTH))
            && cpuGauge.getSlowdown() >= THROTTLED_SLOWDOWN;
    if (!highLatency
        && !isCpuThrottled
        && (isBaselineTrusted || !hasHighInFlightCount(sampleWindow))) {
      highLatencyPeriod = null;
      updateBaseline(sampleWindow, now);
      return false;
    }
    noQueueSinceNanos = 0;
    suspectedSinceNanos = highLatencyPeriod == null ? sampleWindow.startNanos : suspectedSinceNanos;
    if (isCpuThrottled && wasCpuThrottled && now - suspectedSinceNanos >= MIN_QUEUEING_NANOS) {
      return true;
    }
    SampleWindow previousPeriod = highLatencyPeriod;
    if (previousPeriod == null || sampleWindow.getMeanInFlight() < DRAINING_RATIO * peakInFlight) {
      highLatencyPeriod = new SampleWindow(sampleWindow.startNanos, sampleWindow.varianceRatio);
      peakInFlight = sampleWindow.getMeanInFlight();
      return false;
    }
    SampleWindow mergedPeriod = previousPeriod.mergeWith(sampleWindow, Double.POSITIVE_INFINITY);
    highLatencyPeriod = mergedPeriod;
    peakInFlight = Math.max(peakInFlight, sampleWindow.getMeanInFlight());
    if (now - mergedPeriod.startNanos < MIN_QUEUEING_NANOS) {
      return false;
    }
    if (sampleWindow.varianceRatio < SampleWindow.CONSTANT_VARIANCE_RATIO
        || Math.max(sampleWindow.varianceRatio, previousPeriod.varianceRatio)
            < SampleWindow.LOW_VARIANCE_RATIO
        || mergedPeriod.getLatencySlope(-3) > 0.4) {
      return true;
    }
    if (!isCpuThrottled
        && mergedPeriod.getLatencySlope(3) < 0.7
        && sampleWindow.varianceRatio > SampleWindow.INDEPENDENT_VARIANCE_RATIO) {
      baseline = mergedPeriod;
      recentAverage = null;
      isBaselineTrusted = false;
      highLatencyPeriod = null;
    }
    return false;
  }

  private boolean hasHighInFlightCount(SampleWindow sampleWindow) {
    return sampleWindow.getMeanInFlight() >= HIGH_IN_FLIGHT_COUNT
        && (baseline == null || sampleWindow.varianceRatio < SampleWindow.LOW_VARIANCE_RATIO);
  }

  private boolean hasHighLatency(SampleWindow sampleWindow) {
    return baseline != null
        && sampleWindow.getLogLatencyRatio(baseline) > HIGH_LATENCY_LOG_RATIO
        && sampleWindow.getMeanInFlight() - sampleWindow.estimateInService(baseline)
            >= MIN_QUEUE_LENGTH;
  }

  /**
   * The baseline rises only while too few calls are in flight to form a queue, so load cannot
   * inflate it.
   */
  private void updateBaseline(SampleWindow sampleWindow, long now) {
    if (noQueueSinceNanos == 0) {
      noQueueSinceNanos = now;
    }
    isBaselineTrusted |= now - noQueueSinceNanos >= BASELINE_TRUST_NANOS;
    recentAverage =
        recentAverage == null
            ? sampleWindow
            : recentAverage.mergeWith(
                sampleWindow, RECENT_WINDOW_COUNT * sampleWindow.getSampleCount());
    if (baseline == null
        || recentAverage.getLogLatencyRatio(baseline) < -recentAverage.getRelativeError()) {
      baseline = recentAverage;
    } else if (sampleWindow.getMeanInFlight()
            < Math.max(MIN_QUEUE_LENGTH, baseline.getMeanInFlight())
        && sampleWindow.varianceRatio < SampleWindow.SURGE_VARIANCE_RATIO) {
      baseline =
          baseline.mergeWith(sampleWindow, BASELINE_WINDOW_COUNT * sampleWindow.getSampleCount());
    }
  }
}
