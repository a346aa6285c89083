package dev.weir.guard.ratelimit;

import dev.weir.rule.Rate;
import org.jspecify.annotations.Nullable;

/** The rate and capacity of one bucket of a limit. */
public final class Quota {
  public static final Quota UNLIMITED = new Quota(new Rate(Rate.MAX_PERMITS, 1), Long.MAX_VALUE);

  public final Rate rate;

  /** The token bucket's capacity. For the other algorithms, the rate's permit count. */
  public final long burst;

  public Quota(Rate rate, long burst) {
    this.rate = rate;
    this.burst = burst;
  }

  public boolean isUnlimited() {
    return burst == Long.MAX_VALUE;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Quota
        && rate.equals(((Quota) other).rate)
        && burst == ((Quota) other).burst;
  }

  @Override
  public int hashCode() {
    return rate.hashCode() * 31 + Long.hashCode(burst);
  }
}
