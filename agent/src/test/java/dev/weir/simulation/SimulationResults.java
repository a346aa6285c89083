package dev.weir.simulation;

import static dev.weir.testing.ManualClock.SECOND;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * The results of the calls that arrived in each second. Latency is measured from arrival, so it
 * includes the time in the backlog. Ranges are in seconds, and exclude {@code toSecond}.
 */
public final class SimulationResults {
  /** A later response does not count as goodput, since its client has timed out. */
  static final long CLIENT_TIMEOUT_NANOS = 2 * SECOND;

  /** Latencies are counted in buckets 1% wide, as multiples of the unloaded p99. */
  private static final double BUCKETS_PER_LOG_UNIT = 100;

  private static final int BUCKET_COUNT = 1200;
  private static final int UNIT_RATIO_BUCKET = 300;

  private final SimulationConfig config;
  private final double unloadedP99Nanos;
  private final int[] offeredCounts;
  private final int[] shedCounts;
  private final int[] successCounts;
  private final int[] highPriorityOfferedCounts;
  private final int[] highPrioritySuccessCounts;
  private final int[][] latencyHistograms;

  SimulationResults(SimulationConfig config, int durationSeconds) {
    this.config = config;
    int length = durationSeconds + (int) (CLIENT_TIMEOUT_NANOS / SECOND) + 1;
    offeredCounts = new int[length];
    shedCounts = new int[length];
    successCounts = new int[length];
    highPriorityOfferedCounts = new int[length];
    highPrioritySuccessCounts = new int[length];
    latencyHistograms = new int[length][BUCKET_COUNT];
    SplittableRandom random = new SplittableRandom(0);
    double[] unloadedLatencies = new double[20_000];
    Arrays.setAll(unloadedLatencies, _ -> config.sampleWorkNanos(random));
    Arrays.sort(unloadedLatencies);
    unloadedP99Nanos = unloadedLatencies[unloadedLatencies.length * 99 / 100];
  }

  private static int getArrivalSecond(Job job) {
    return (int) (job.arrivedNanos / SECOND);
  }

  void recordArrival(Job job) {
    offeredCounts[getArrivalSecond(job)]++;
    highPriorityOfferedCounts[getArrivalSecond(job)] += job.isHighPriority ? 1 : 0;
  }

  void recordShed(Job job) {
    shedCounts[getArrivalSecond(job)]++;
  }

  void recordResponse(Job job, long now) {
    if (job.isStream) {
      return;
    }
    long latencyNanos = now - job.arrivedNanos;
    if (latencyNanos <= CLIENT_TIMEOUT_NANOS) {
      successCounts[getArrivalSecond(job)]++;
      highPrioritySuccessCounts[getArrivalSecond(job)] += job.isHighPriority ? 1 : 0;
    }
    double referenceP99Nanos =
        unloadedP99Nanos * config.slowdown.applyAsDouble(job.arrivedNanos / 1e9);
    long bucket =
        UNIT_RATIO_BUCKET
            + Math.round(BUCKETS_PER_LOG_UNIT * Math.log(latencyNanos / referenceP99Nanos));
    latencyHistograms[getArrivalSecond(job)][
        (int) Math.max(0, Math.min(BUCKET_COUNT - 1, bucket))]++;
  }

  private static double sumRange(int[] counts, int fromSecond, int toSecond) {
    return Arrays.stream(counts, fromSecond, toSecond).sum();
  }

  /** Returns the goodput as a percentage of capacity. */
  public double getGoodputPercent(int fromSecond, int toSecond) {
    double capacity =
        IntStream.range(fromSecond, toSecond).mapToDouble(s -> config.getCapacityAt(s + 0.5)).sum();
    return 100 * sumRange(successCounts, fromSecond, toSecond) / capacity;
  }

  /**
   * Returns the p99 latency of admitted calls as a multiple of the unloaded p99, or infinity if
   * none completed.
   */
  public double getP99Ratio(int fromSecond, int toSecond) {
    long[] cumulativeCounts = new long[BUCKET_COUNT];
    for (int second = fromSecond; second < toSecond; second++) {
      for (int bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        cumulativeCounts[bucket] += latencyHistograms[second][bucket];
      }
    }
    Arrays.parallelPrefix(cumulativeCounts, Long::sum);
    for (int bucket = 0; bucket < BUCKET_COUNT; bucket++) {
      if (cumulativeCounts[bucket] > 0.99 * cumulativeCounts[BUCKET_COUNT - 1]) {
        return Math.exp((bucket - UNIT_RATIO_BUCKET) / BUCKETS_PER_LOG_UNIT);
      }
    }
    return Double.POSITIVE_INFINITY;
  }

  /** Returns the percentage of the offered calls that were shed. */
  double getShedPercent(int fromSecond, int toSecond) {
    return 100
        * sumRange(shedCounts, fromSecond, toSecond)
        / sumRange(offeredCounts, fromSecond, toSecond);
  }

  /** Returns the number of seconds after {@code fromSecond} at which shedding ends. */
  double getRecoverySeconds(int fromSecond, int toSecond) {
    return IntStream.range(fromSecond, toSecond)
        .filter(s -> shedCounts[s] > 0)
        .map(s -> s + 1 - fromSecond)
        .max()
        .orElse(0);
  }

  /** Returns the percentage of the offered high-priority calls that succeeded. */
  double getHighPrioritySuccessPercent(int fromSecond, int toSecond) {
    return 100
        * sumRange(highPrioritySuccessCounts, fromSecond, toSecond)
        / sumRange(highPriorityOfferedCounts, fromSecond, toSecond);
  }
}
