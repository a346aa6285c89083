package dev.weir.guard.circuitbreaker;

import dev.weir.rule.GuardSpec;
import dev.weir.rule.PartitionSpec;
import dev.weir.rule.QueueSpec;
import dev.weir.rule.format.GuardFormatter;
import dev.weir.rule.text.TextFormat;
import dev.weir.rule.value.ValueObject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** A rule's {@code breaker} settings, with defaults applied. */
public final class CircuitBreakerSpec extends GuardSpec {
  public static final String NAME = "breaker";

  /** The manual override that {@code force} sets. */
  public enum ForcedState {
    NONE,
    OPEN,
    CLOSED
  }

  /** The thresholds that open a closed breaker. Rates are fractions from 0 to 1. */
  public static final class Thresholds extends ValueObject {
    /**
     * By default, the consecutive failures must also span {@link #DEFAULT_CONSECUTIVE_SPAN_NANOS}.
     */
    public static final int DEFAULT_CONSECUTIVE_FAILURES = 10;

    public static final long DEFAULT_CONSECUTIVE_SPAN_NANOS = 250_000_000L;

    public final double failureRate;
    public final int minCalls;
    public final long windowNanos;

    /** 0 disables this threshold. */
    public final int consecutiveFailures;

    /**
     * The minimum time that the consecutive failures must span. 0 if the file sets {@code
     * consecutive-failures}.
     */
    public final long consecutiveSpanNanos;

    /** 0 disables slow-call detection. */
    public final long slowCallNanos;

    public final double slowCallRate;

    public Thresholds(
        double failureRate,
        int minCalls,
        long windowNanos,
        int consecutiveFailures,
        long consecutiveSpanNanos,
        long slowCallNanos,
        double slowCallRate) {
      this.failureRate = failureRate;
      this.minCalls = minCalls;
      this.windowNanos = windowNanos;
      this.consecutiveFailures = consecutiveFailures;
      this.consecutiveSpanNanos = consecutiveSpanNanos;
      this.slowCallNanos = slowCallNanos;
      this.slowCallRate = slowCallRate;
    }

    @Override
    protected List<?> listValues() {
      return Arrays.asList(
          failureRate,
          minCalls,
          windowNanos,
          consecutiveFailures,
          consecutiveSpanNanos,
          slowCallNanos,
          slowCallRate);
    }
  }

  public final Thresholds thresholds;
  public final long openForNanos;
  public final long maxOpenForNanos;
  public final int probeCount;
  public final ForcedState forcedState;

  public CircuitBreakerSpec(
      Thresholds thresholds,
      long openForNanos,
      long maxOpenForNanos,
      int probeCount,
      PartitionSpec partition,
      ForcedState forcedState) {
    super(partition, QueueSpec.NONE);
    this.thresholds = thresholds;
    this.openForNanos = openForNanos;
    this.maxOpenForNanos = maxOpenForNanos;
    this.probeCount = probeCount;
    this.forcedState = forcedState;
  }

  @Override
  public String getName() {
    return NAME;
  }

  @Override
  public List<String> formatSettings(boolean masksSecrets) {

    List<String> settings = new ArrayList<>();
    settings.add("failure-rate = " + GuardFormatter.formatPercentage(thresholds.failureRate));
    settings.add("min-calls = " + thresholds.minCalls);
    settings.add("window = " + TextFormat.formatDuration(thresholds.windowNanos));
    if (thresholds.consecutiveSpanNanos == 0) {
      int consecutiveFailures = thresholds.consecutiveFailures;
      settings.add(
          "consecutive-failures = "
              + (consecutiveFailures == 0 ? "off" : Integer.toString(consecutiveFailures)));
    }
    if (thresholds.slowCallNanos > 0) {
      settings.add("slow-call = " + TextFormat.formatDuration(thresholds.slowCallNanos));
      settings.add("slow-rate = " + GuardFormatter.formatPercentage(thresholds.slowCallRate));
    }
    settings.add("open-for = " + TextFormat.formatDuration(openForNanos));
    settings.add("max-open-for = " + TextFormat.formatDuration(maxOpenForNanos));
    settings.add("probes = " + probeCount);
    settings.add("force = " + TextFormat.formatEnum(forcedState));
    new GuardFormatter(masksSecrets).addPartition(settings, partition, Collections.emptyList());
    return settings;
  }

  @Override
  public List<String> formatComments() {
    if (thresholds.consecutiveSpanNanos == 0) {
      return Collections.emptyList();
    }
    String span = TextFormat.formatDuration(thresholds.consecutiveSpanNanos);
    return Collections.singletonList(
        "# also opens on "
            + thresholds.consecutiveFailures
            + " failures in a row that span "
            + span);
  }

  @Override
  protected List<?> listValues() {
    return Arrays.asList(
        thresholds, openForNanos, maxOpenForNanos, probeCount, partition, queue, forcedState);
  }
}
