package dev.weir.guard.bulkhead.adaptive;

import org.jspecify.annotations.Nullable;

/**
 * Measures the no-load (baseline) latency. It lowers the limit step by step until throughput falls:
 * at that limit nothing queues, so the latency is the baseline. A baseline is never inferred from
 * latency under load, and so cannot drift.
 */
final class BaselineLatencyProbe {
  /** The initial limit, as a fraction of the estimated number of calls in service. */
  private static final double INITIAL_LIMIT_RATIO = 0.67;

  /** These three are logarithms of ratios: of latencies, of in-flight counts and of throughputs. */
  private static final double LATENCY_TOLERANCE = 0.1;

  private static final double MIN_IN_FLIGHT_DROP = 0.2;
  private static final double MIN_THROUGHPUT_LOSS = 0.2;

  /**
   * A bound on {@link SampleWindow#varianceRatio}. Under a limit, the in-flight count barely
   * varies.
   */
  private static final double MAX_STABLE_VARIANCE_RATIO = 1.5;

  /** The weight, in windows of samples, of a baseline that a probe confirms. */
  private static final int BASELINE_WINDOW_COUNT = 2;

  private final @Nullable SampleWindow previousBaseline;

  private SampleWindow previousWindow;
  private boolean draining;
  private boolean isRepeatingStep;
  private boolean confirmed;
  private int limit;
  private double estimatedCapacity;

  /**
   * Creates a probe that halves the in-flight count, to verify the baseline of an enforced limit.
   */
  static BaselineLatencyProbe createForVerification(
      SampleWindow limitedWindow, SampleWindow baseline) {
    return new BaselineLatencyProbe(limitedWindow, baseline, limitedWindow.getMeanInFlight() / 2);
  }

  /**
   * Creates a probe that starts just below the estimated capacity, for a queue that formed with no
   * limit.
   */
  static BaselineLatencyProbe createForSearch(
      SampleWindow queuedWindow, @Nullable SampleWindow baseline) {
    double estimatedLimit =
        baseline == null
            ? queuedWindow.getMeanInFlight() / 8
            : INITIAL_LIMIT_RATIO * queuedWindow.estimateInService(baseline);
    BaselineLatencyProbe probe =
        new BaselineLatencyProbe(
            queuedWindow, baseline, Math.min(queuedWindow.getMeanInFlight() / 2, estimatedLimit));
    probe.draining = true;
    return probe;
  }

  private BaselineLatencyProbe(
      SampleWindow loadedWindow, @Nullable SampleWindow baseline, double targetInFlight) {
    previousWindow = loadedWindow;
    previousBaseline = baseline;
    limit = toLimit(targetInFlight);
  }

  private static int toLimit(double targetInFlight) {
    return (int) Math.max(1, targetInFlight + 0.25);
  }

  int getLimit() {
    return limit;
  }

  /** After completion: the maximum number of calls observed in service at once. */
  double getEstimatedCapacity() {
    return estimatedCapacity;
  }

  /** After completion: whether the new baseline matches the previous one. */
  boolean isConfirmed() {
    return confirmed;
  }

  /** Returns the baseline, or null if the probe continues at {@link #getLimit}. */
  @Nullable SampleWindow processWindow(SampleWindow sampleWindow, int floor) {
    double inFlightDrop =
        Math.log(previousWindow.getMeanInFlight() / sampleWindow.getMeanInFlight());
    boolean atFloor = limit <= floor;
    // The window is unreliable if the queue, or an upstream backlog, was still draining, or if
    // higher-priority calls were exempt from the lower limit. If those cause the overload, they are
    // no longer exempt when the step is repeated.
    boolean matchesBaseline =
        previousBaseline != null && isWithinTolerance(previousBaseline, sampleWindow);
    boolean isUnreliable =
        (draining && !matchesBaseline)
            || sampleWindow.varianceRatio > MAX_STABLE_VARIANCE_RATIO
            || (inFlightDrop < MIN_IN_FLIGHT_DROP && !atFloor);
    draining = false;
    isRepeatingStep = isUnreliable && !isRepeatingStep;
    if (isRepeatingStep) {
      return null;
    }
    double throughputLoss = inFlightDrop - previousWindow.getLogLatencyRatio(sampleWindow);
    if (previousBaseline != null
        && matchesBaseline
        && (throughputLoss > MIN_THROUGHPUT_LOSS / 2 || atFloor)) {
      confirmed = true;
      double maxBaselineWeight =
          Math.max(
              BASELINE_WINDOW_COUNT * sampleWindow.getSampleCount(),
              LatencySampler.getRequiredSampleCount(previousBaseline));
      return completeProbe(
          previousBaseline.mergeWith(sampleWindow, maxBaselineWeight), sampleWindow);
    }
    if (atFloor
        || inFlightDrop < MIN_IN_FLIGHT_DROP
        || throughputLoss > MIN_THROUGHPUT_LOSS + sampleWindow.getRelativeError() / 2) {
      return completeProbe(sampleWindow, sampleWindow);
    }
    double divisor = inFlightDrop > 1 && limit >= 12 ? 4 : 2;
    previousWindow = sampleWindow;
    limit = toLimit(Math.min(limit, sampleWindow.getMeanInFlight()) / divisor);
    return null;
  }

  private static boolean isWithinTolerance(SampleWindow baseline, SampleWindow sampleWindow) {
    double error =
        Math.hypot(
            baseline.getRelativeError(),
            Math.sqrt(baseline.getRelativeVariance() / sampleWindow.getSampleCount()));
    return Math.abs(sampleWindow.getLogLatencyRatio(baseline))
        < Math.max(LATENCY_TOLERANCE, 2 * error);
  }

  private SampleWindow completeProbe(SampleWindow baseline, SampleWindow lastWindow) {
    estimatedCapacity =
        Math.max(previousWindow.estimateInService(baseline), lastWindow.getMeanInFlight());
    return baseline;
  }
}
