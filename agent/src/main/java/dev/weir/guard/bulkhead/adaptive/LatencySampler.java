package dev.weir.guard.bulkhead.adaptive;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * Samples the latency of the calls that start in one window, and waits for them to complete.
 * Sampling calls as they complete would be biased toward short calls just after a limit change.
 *
 * <p>Any thread may call {@link #startSample} and {@link #completeSample}; the other methods are
 * for one thread at a time. The element of an in-flight call holds its negated start time, so a
 * call from an earlier window cannot overwrite an element that has been reused.
 */
public final class LatencySampler {
  static final int NOT_SAMPLED = -1;

  private static final long NANOS_PER_MILLI = 1_000_000L;
  private static final long MAX_LONG_RUNNING_THRESHOLD_NANOS = 30_000 * NANOS_PER_MILLI;

  private static final long OVERDUE_NANOS = 500 * NANOS_PER_MILLI;
  private static final int RECENT_SAMPLE_COUNT = 8;

  /** A sample is capped at this multiple of the geometric mean latency. */
  private static final int MAX_OUTLIER_RATIO = 20;

  private static final int MAX_SAMPLES = 512;
  private static final long EMPTY = 0;
  private static final double TARGET_RELATIVE_ERROR = 0.05;
  private static final int MIN_TARGET_SAMPLES = 32;
  private static final int MIN_LONG_WINDOW_SAMPLES = 16;
  private static final int MIN_SAMPLES = 6;
  private static final long MIN_WINDOW_NANOS = 100 * NANOS_PER_MILLI;
  private static final long LONG_WINDOW_NANOS = 400 * NANOS_PER_MILLI;
  private static final long MAX_WINDOW_NANOS = 2_000 * NANOS_PER_MILLI;

  private final AtomicLongArray samples = new AtomicLongArray(MAX_SAMPLES);
  private final int[] inFlightCounts = new int[MAX_SAMPLES];
  private final int[] longRunningCounts = new int[MAX_SAMPLES];
  private final long[] sortedLatencies = new long[MAX_SAMPLES];

  /** At least {@link #MAX_SAMPLES} once the window is closed. */
  private final AtomicInteger nextIndex = new AtomicInteger();

  /** One call in this many is sampled. */
  private volatile int samplingInterval = 1;

  private volatile long startNanos;
  private long closedNanos;
  private long completedCountAtClose;
  private long graceNanos;
  private int sampleCount;
  private int targetSampleCount = MIN_TARGET_SAMPLES;
  private long longRunningThresholdNanos = MIN_WINDOW_NANOS;

  /**
   * Returns the sample count that reaches the target error for calls like those in {@code
   * sampleWindow}.
   */
  static int getRequiredSampleCount(SampleWindow sampleWindow) {
    return (int)
        Math.max(
            MIN_TARGET_SAMPLES,
            sampleWindow.getRelativeVariance() / (TARGET_RELATIVE_ERROR * TARGET_RELATIVE_ERROR));
  }

  /**
   * Whether to sample the call with {@code sequenceNumber}. Hashing avoids aliasing with periodic
   * traffic.
   */
  boolean shouldSample(long sequenceNumber) {
    return nextIndex.get() < MAX_SAMPLES
        && (((sequenceNumber * 0x9E3779B97F4A7C15L) >>> 32) * samplingInterval) >>> 32 == 0;
  }

  /** Returns the sample's index, or {@link #NOT_SAMPLED}. */
  public int startSample(long now, int inFlightCount, int longRunningCount) {
    int index = nextIndex.getAndIncrement();
    if (index >= MAX_SAMPLES) {
      return NOT_SAMPLED;
    }
    if (index == 0) {
      startNanos = now;
    }
    inFlightCounts[index] = inFlightCount;
    longRunningCounts[index] = longRunningCount;
    samples.set(index, -now);
    return index;
  }

  void completeSample(int index, long startNanos, long latencyNanos) {
    samples.compareAndSet(index, -startNanos, Math.max(1, latencyNanos));
  }

  void discardSample(int index, long startNanos) {
    samples.compareAndSet(index, -startNanos, EMPTY);
  }

  /** Returns the duration after which a call counts as long-running. */
  long getLongRunningThresholdNanos() {
    return longRunningThresholdNanos;
  }

  /**
   * Returns the window, which may be empty, or null until it is complete. After a non-null result,
   * call {@link #resetWindow}.
   *
   * @param completedCount the total number of the rule's calls that have completed
   */
  @Nullable SampleWindow pollWindow(long now, long completedCount) {
    if (sampleCount == 0 && tryCloseWindow(now)) {
      completedCountAtClose = completedCount;
      graceNanos = Math.max(MAX_WINDOW_NANOS, 4 * longRunningThresholdNanos);
    }
    int finishedCount = 0;
    int pendingCount = 0;
    for (int index = sampleCount > 0 ? sampleCount : Math.min(MAX_SAMPLES, nextIndex.get());
        --index >= 0; ) {
      long sample = samples.get(index);
      if (sample > 0) {
        sortedLatencies[finishedCount++] = sample;
      } else if (sample < 0) {
        pendingCount++;
      }
    }
    if (pendingCount > finishedCount && pendingCount >= MIN_SAMPLES && startNanos != 0) {
      raiseLongRunningThreshold(now - startNanos);
    }
    long waitedNanos = now - closedNanos;
    if (sampleCount == 0 || (pendingCount > finishedCount && waitedNanos < graceNanos)) {
      return null;
    }
    if (pendingCount > finishedCount || finishedCount < MIN_SAMPLES / 2) {
      return new SampleWindow(startNanos, 1);
    }
    Arrays.sort(sortedLatencies, 0, finishedCount);
    long latencyCapNanos =
        Math.max(
            MIN_WINDOW_NANOS,
            sortedLatencies[Math.min(finishedCount - 1, (finishedCount + pendingCount) * 9 / 10)]);
    if (pendingCount > 0
        && waitedNanos < latencyCapNanos * (pendingCount * 10 > finishedCount ? 2 : 1)) {
      return null;
    }
    longRunningThresholdNanos = Math.min(MAX_LONG_RUNNING_THRESHOLD_NANOS, latencyCapNanos * 3 / 2);
    return buildWindow(
        Math.max(
            MIN_WINDOW_NANOS,
            Math.min(
                latencyCapNanos, MAX_OUTLIER_RATIO * computeGeometricMeanNanos(finishedCount))));
  }

  /**
   * Estimates the window by Little's law, for a queue so long that the samples would complete too
   * late. Returns null unless the samples are overdue, other calls still complete, and the
   * in-flight count is constant or growing.
   */
  @Nullable SampleWindow estimateWindow(
      long now, long completedCount, int inFlightCount, double baselineNanos) {
    if (sampleCount < RECENT_SAMPLE_COUNT || now - closedNanos < OVERDUE_NANOS) {
      return null;
    }
    int fastCount = 0;
    int pendingCount = 0;
    boolean isConstant = true;
    for (int index = sampleCount - RECENT_SAMPLE_COUNT; index < sampleCount; index++) {
      long sample = samples.get(index);
      fastCount += sample > 0 && sample < 2 * baselineNanos ? 1 : 0;
      pendingCount += sample < 0 ? 1 : 0;
      isConstant &=
          inFlightCounts[index] == inFlightCounts[sampleCount - 1]
              && Math.abs(inFlightCounts[index] - inFlightCount) <= 1;
    }
    SampleWindow sampleWindow =
        new SampleWindow(startNanos, isConstant ? 0 : computeVarianceRatio());
    boolean isSaturated = sampleWindow.varianceRatio < SampleWindow.LOW_VARIANCE_RATIO;
    boolean isGrowing =
        inFlightCount
            > inFlightCounts[0]
                + (sampleWindow.varianceRatio > SampleWindow.SURGE_VARIANCE_RATIO ? 1 : 3)
                    * Math.sqrt(inFlightCounts[0]);
    if (fastCount > 1 || pendingCount < RECENT_SAMPLE_COUNT / 2 || !(isGrowing || isSaturated)) {
      return null;
    }
    if (!isSaturated && Double.isNaN(baselineNanos)) {
      // Long calls accumulate like this at every startup. Return an empty window; the next may be
      // conclusive.
      return sampleWindow;
    }
    if (completedCount - completedCountAtClose < MIN_SAMPLES) {
      return null;
    }
    double nanosPerCompletion =
        Math.max(1, (double) (now - closedNanos) / (completedCount - completedCountAtClose));
    for (int index = 0; index < sampleCount; index++) {
      sampleWindow.addSample(getActiveCount(index), getActiveCount(index) * nanosPerCompletion);
    }
    raiseLongRunningThreshold((long) sampleWindow.getMeanLatencyNanos());
    return sampleWindow;
  }

  /** Records that normal calls take at least {@code latencyNanos}. */
  private void raiseLongRunningThreshold(long latencyNanos) {
    longRunningThresholdNanos =
        Math.max(
            longRunningThresholdNanos,
            Math.min(MAX_LONG_RUNNING_THRESHOLD_NANOS, latencyNanos * 3 / 2));
  }

  private long computeGeometricMeanNanos(int finishedCount) {
    double logSum = 0;
    for (int i = 0; i < finishedCount; i++) {
      logSum += Math.log((double) sortedLatencies[i]);
    }
    return (long) Math.exp(logSum / finishedCount);
  }

  private int getActiveCount(int index) {
    return Math.max(1, inFlightCounts[index] - longRunningCounts[index]);
  }

  private double computeVarianceRatio() {
    double sum = 0;
    double sumOfSquares = 0;
    double activeSum = 0;
    for (int index = 0; index < sampleCount; index++) {
      sum += inFlightCounts[index];
      sumOfSquares += (double) inFlightCounts[index] * inFlightCounts[index];
      activeSum += getActiveCount(index);
    }
    // In a short window, the number of steps bounds how much the in-flight count can vary.
    return (sumOfSquares - sum * sum / sampleCount)
        / Math.min(activeSum, sampleCount / 3.0 * sampleCount);
  }

  private boolean tryCloseWindow(long now) {
    int startedCount = nextIndex.get();
    long windowStartNanos = startNanos;
    long elapsedNanos = now - windowStartNanos;
    int requiredCount =
        elapsedNanos >= MAX_WINDOW_NANOS
            ? MIN_SAMPLES
            : elapsedNanos >= LONG_WINDOW_NANOS
                ? Math.max(MIN_LONG_WINDOW_SAMPLES, targetSampleCount / 8)
                : elapsedNanos >= MIN_WINDOW_NANOS ? targetSampleCount : MAX_SAMPLES;
    if (windowStartNanos == 0 || startedCount < requiredCount) {
      if (samplingInterval > 1
          && now - (windowStartNanos == 0 ? closedNanos : windowStartNanos) >= MAX_WINDOW_NANOS) {
        samplingInterval = 1;
      }
      return false;
    }
    sampleCount = Math.min(MAX_SAMPLES, nextIndex.getAndSet(MAX_SAMPLES));
    closedNanos = now;
    double callsPerMinWindow =
        (double) sampleCount
            * samplingInterval
            * MIN_WINDOW_NANOS
            / Math.max(NANOS_PER_MILLI, elapsedNanos);
    samplingInterval =
        (int) Math.max(1, Math.min(1 << 20, callsPerMinWindow / (MAX_SAMPLES / 2.0)));
    return true;
  }

  /**
   * A call that took longer than {@code latencyCapNanos}, or is still in flight, counts as that
   * value.
   */
  private SampleWindow buildWindow(long latencyCapNanos) {
    SampleWindow sampleWindow = new SampleWindow(startNanos, computeVarianceRatio());
    for (int index = 0; index < sampleCount; index++) {
      long sample = samples.get(index);
      if (sample != EMPTY) {
        sampleWindow.addSample(
            getActiveCount(index),
            (double) (sample < 0 ? latencyCapNanos : Math.min(latencyCapNanos, sample)));
      }
    }
    targetSampleCount = getRequiredSampleCount(sampleWindow);
    return sampleWindow;
  }

  /** Discards all samples and opens a new window. */
  void resetWindow() {
    for (int index = 0; index < MAX_SAMPLES; index++) {
      samples.lazySet(index, EMPTY);
    }
    sampleCount = 0;
    startNanos = 0;
    nextIndex.set(0);
  }
}
