package dev.weir.rule;

import dev.weir.rule.text.TextFormat;
import org.jspecify.annotations.Nullable;

/** A whole number of permits in a period. {@code 0.5/s} is one permit in two seconds. */
public final class Rate {
  /** The maximum value of a rate's permit count, a burst or a cost. */
  public static final long MAX_PERMITS = 1_000_000_000L;

  /**
   * The maximum period, wait or other duration: ten years, so that sums of durations cannot
   * overflow.
   */
  public static final long MAX_NANOS = 3660 * 86_400_000_000_000L;

  public final long permits;
  public final long periodNanos;

  public Rate(long permits, long periodNanos) {
    this.permits = permits;
    this.periodNanos = periodNanos;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Rate
        && permits == ((Rate) other).permits
        && periodNanos == ((Rate) other).periodNanos;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(permits * 31 + periodNanos);
  }

  @Override
  public String toString() {
    String period = TextFormat.formatDuration(periodNanos);
    boolean isSingleUnit = period.charAt(0) == '1' && Character.isLetter(period.charAt(1));
    return permits + "/" + (isSingleUnit ? period.substring(1) : period);
  }
}
