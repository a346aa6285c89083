package dev.weir.admin;

import dev.weir.engine.metrics.RuleMetricsSnapshot;
import dev.weir.guard.Gauge;
import dev.weir.guard.bulkhead.BulkheadGauges;
import dev.weir.guard.circuitbreaker.CircuitBreakerGauges;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the last five minutes of each rule's metrics, so that a newly opened admin page can chart
 * them.
 */
final class MetricsHistory {
  static final long STEP_MILLIS = 2000;
  static final int MAX_POINTS = 150;

  /** The history of each rule takes about 6 KB. */
  static final int MAX_CHARTED_RULES = 1000;

  /** The window of {@link #getRecentDelta} spans between one and two times this many samples. */
  private static final int RECENT_POINTS = 3;

  /** In the order of {@link #toSeriesValues}. */
  private static final String[] SERIES_NAMES = {
    "admitted", "refused", "failed", "meanMs", "p99Ms", "inFlight", "limit", "open", "halfOpen"
  };

  /** The snapshots of all rules at one point in time. */
  private static final class Sample {
    final long timeNanos;
    final Map<String, RuleMetricsSnapshot> snapshotsByRule = new HashMap<>();

    Sample(long timeNanos) {
      this.timeNanos = timeNanos;
    }

    MetricsDelta computeDelta(RuleMetricsSnapshot snapshot, long nowNanos) {
      // The interval is at least 1 second, so that a few calls right after a sample do not yield
      // thousands per second.
      return new MetricsDelta(
          snapshotsByRule.get(snapshot.rule.name),
          snapshot,
          Math.max(1, (nowNanos - timeNanos) / 1e9));
    }
  }

  /** By rule name: a ring buffer for each series, written at {@code sampleCount % MAX_POINTS}. */
  private final Map<String, float[][]> buffersByRule = new HashMap<>();

  private long sampleCount;
  private Sample lastSample;
  private Sample recentBaseline;
  private Sample nextRecentBaseline;

  MetricsHistory(long nowNanos) {
    lastSample = new Sample(nowNanos);
    recentBaseline = lastSample;
    nextRecentBaseline = lastSample;
  }

  synchronized void addSample(List<RuleMetricsSnapshot> snapshots, long nowNanos) {
    Sample sample = new Sample(nowNanos);
    for (RuleMetricsSnapshot snapshot : snapshots) {
      sample.snapshotsByRule.put(snapshot.rule.name, snapshot);
    }
    buffersByRule.keySet().retainAll(sample.snapshotsByRule.keySet());
    for (RuleMetricsSnapshot snapshot : snapshots) {
      float[][] ringBuffers = getOrCreateBuffers(snapshot);
      if (ringBuffers != null) {
        double[] values = toSeriesValues(lastSample.computeDelta(snapshot, nowNanos), snapshot);
        for (int i = 0; i < values.length; i++) {
          ringBuffers[i][(int) (sampleCount % MAX_POINTS)] = (float) values[i];
        }
      }
    }
    lastSample = sample;
    if (++sampleCount % RECENT_POINTS == 0) {
      recentBaseline = nextRecentBaseline;
      nextRecentBaseline = sample;
    }
  }

  private float @Nullable [][] getOrCreateBuffers(RuleMetricsSnapshot snapshot) {
    float[][] ringBuffers = buffersByRule.get(snapshot.rule.name);
    if (ringBuffers == null && snapshot.hasMatched() && buffersByRule.size() < MAX_CHARTED_RULES) {
      ringBuffers = new float[SERIES_NAMES.length][MAX_POINTS];
      for (float[] ringBuffer : ringBuffers) {
        Arrays.fill(ringBuffer, Float.NaN);
      }
      buffersByRule.put(snapshot.rule.name, ringBuffers);
    }
    return ringBuffers;
  }

  private static double[] toSeriesValues(MetricsDelta delta, RuleMetricsSnapshot snapshot) {

    return new double[] {
      delta.admittedRate,
      delta.rejectedRate,
      delta.failedRate,
      delta.meanMillis,
      delta.p99Millis,
      (double) snapshot.inFlightCount,
      getGaugeOrNaN(snapshot, BulkheadGauges.LIMIT),
      getGaugeOrNaN(snapshot, CircuitBreakerGauges.OPEN),
      getGaugeOrNaN(snapshot, CircuitBreakerGauges.HALF_OPEN)
    };
  }

  private static double getGaugeOrNaN(RuleMetricsSnapshot snapshot, Gauge gauge) {
    Integer value = snapshot.gauges.get(gauge);
    return value == null ? Double.NaN : value;
  }

  /** Returns the change over about the last ten seconds, up to {@code snapshot}. */
  synchronized MetricsDelta getRecentDelta(RuleMetricsSnapshot snapshot, long nowNanos) {
    return recentBaseline.computeDelta(snapshot, nowNanos);
  }

  /** Returns each series, oldest point first. The map is empty if the rule is not charted. */
  synchronized Map<String, float[]> getSeries(String ruleName) {
    float[][] ringBuffers = buffersByRule.get(ruleName);
    Map<String, float[]> series = new LinkedHashMap<>();
    for (int i = 0; ringBuffers != null && i < SERIES_NAMES.length; i++) {
      float[] points = new float[(int) Math.min(sampleCount, MAX_POINTS)];
      for (int pointIndex = 0; pointIndex < points.length; pointIndex++) {
        points[pointIndex] =
            ringBuffers[i][(int) ((sampleCount - points.length + pointIndex) % MAX_POINTS)];
      }
      series.put(SERIES_NAMES[i], points);
    }
    return series;
  }
}
