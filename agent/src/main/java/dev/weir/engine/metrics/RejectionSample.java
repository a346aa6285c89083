package dev.weir.engine.metrics;

import dev.weir.guard.GuardType;
import org.jspecify.annotations.Nullable;

/** The parts of a rejection that {@link RuleSummaryLogger} quotes. */
public abstract class RejectionSample {
  /** Set only on the rejection that will be quoted. */
  @Nullable String traceId;

  /** Returns null for a rejection by a deadline. */
  public abstract @Nullable GuardType getGuardType();

  public abstract String getReason();
}
