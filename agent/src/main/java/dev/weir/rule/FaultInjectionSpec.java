package dev.weir.rule;

import dev.weir.rule.value.ValueObject;
import java.util.Arrays;
import java.util.List;

/** A rule's {@code fault} settings, which configure fault injection. */
public final class FaultInjectionSpec extends ValueObject {
  /** 0 for none. */
  public final long delayNanos;

  public final boolean injectsError;

  /** The fraction of attempts that get the injected fault. */
  public final double probability;

  public final long untilEpochMillis;

  public FaultInjectionSpec(
      long delayNanos, boolean injectsError, double probability, long untilEpochMillis) {
    this.delayNanos = delayNanos;
    this.injectsError = injectsError;
    this.probability = probability;
    this.untilEpochMillis = untilEpochMillis;
  }

  @Override
  protected List<?> listValues() {
    return Arrays.asList(delayNanos, injectsError, probability, untilEpochMillis);
  }
}
