package dev.weir.guard.bulkhead.adaptive;

/** Statistics of sampled calls: their latency, and the in-flight count when each started. */
final class SampleWindow {
  /**
   * Thresholds for {@link #varianceRatio}. A few streams among the calls raise it from constant to
   * low.
   */
  static final double CONSTANT_VARIANCE_RATIO = 0.03;

  static final double LOW_VARIANCE_RATIO = 0.15;
  static final double INDEPENDENT_VARIANCE_RATIO = 0.5;
  static final double SURGE_VARIANCE_RATIO = 3;

  final long startNanos;

  /**
   * The variance of the in-flight count, relative to that of independent arrivals. It is near 0
   * when a backlog replaces each call as it completes.
   */
  final double varianceRatio;

  private double sampleCount;
  private double sumInFlight;
  private double sumInFlightSquared;
  private double sumLatency;
  private double sumLatencySquared;
  private double sumProduct;

  SampleWindow(long startNanos, double varianceRatio) {
    this.startNanos = startNanos;
    this.varianceRatio = varianceRatio;
  }

  void addSample(double inFlightCount, double latencyNanos) {
    sampleCount++;
    sumInFlight += inFlightCount;
    sumInFlightSquared += inFlightCount * inFlightCount;
    sumLatency += latencyNanos;
    sumLatencySquared += latencyNanos * latencyNanos;
    sumProduct += inFlightCount * latencyNanos;
  }

  /** Returns both windows merged, with this one weighted as at most {@code maxWeight} samples. */
  SampleWindow mergeWith(SampleWindow next, double maxWeight) {
    SampleWindow merged = new SampleWindow(startNanos, next.varianceRatio);
    merged.addWeighted(this, sampleCount > maxWeight ? maxWeight / sampleCount : 1);
    merged.addWeighted(next, 1);
    return merged;
  }

  private void addWeighted(SampleWindow other, double weight) {
    sampleCount += weight * other.sampleCount;
    sumInFlight += weight * other.sumInFlight;
    sumInFlightSquared += weight * other.sumInFlightSquared;
    sumLatency += weight * other.sumLatency;
    sumLatencySquared += weight * other.sumLatencySquared;
    sumProduct += weight * other.sumProduct;
  }

  double getSampleCount() {
    return sampleCount;
  }

  double getMeanInFlight() {
    return sumInFlight / sampleCount;
  }

  double getMeanLatencyNanos() {
    return sumLatency / sampleCount;
  }

  /** The variance of one call's latency, relative to the square of the mean. */
  double getRelativeVariance() {
    return Math.max(0, sumLatencySquared * sampleCount / (sumLatency * sumLatency) - 1);
  }

  /** The relative standard error of the latency. */
  double getRelativeError() {
    return Math.sqrt(getRelativeVariance() / sampleCount);
  }

  /** Returns the logarithm of this window's mean latency divided by that of {@code other}. */
  double getLogLatencyRatio(SampleWindow other) {
    return Math.log(getMeanLatencyNanos() / other.getMeanLatencyNanos());
  }

  /** Estimates by Little's law how many calls were in service rather than queued. */
  double estimateInService(SampleWindow baseline) {
    return getMeanInFlight() * baseline.getMeanLatencyNanos() / getMeanLatencyNanos();
  }

  /**
   * Returns the relative slope of latency against the in-flight count, plus {@code standardErrors}
   * standard errors: 1 in a queue, 0 if calls do not delay each other, NaN if the count never
   * changed.
   */
  double getLatencySlope(double standardErrors) {
    double inFlightVariation =
        sumInFlightSquared / (getMeanInFlight() * getMeanInFlight()) - sampleCount;
    double covariation = sumProduct / (getMeanInFlight() * getMeanLatencyNanos()) - sampleCount;
    return inFlightVariation < 1e-6
        ? Double.NaN
        : covariation / inFlightVariation
            + standardErrors * Math.sqrt(getRelativeVariance() / inFlightVariation);
  }
}
