package dev.weir.rule;

import dev.weir.rule.value.ValueObject;
import java.util.Arrays;
import java.util.List;

/** A rule's {@code retry} settings, with defaults applied. */
public final class RetrySpec extends ValueObject {
  /** Includes the first attempt. */
  public final int maxAttempts;

  public final long backoffNanos;
  public final long maxBackoffNanos;

  /** Retries as a fraction of recent calls. */
  public final double budgetRatio;

  /** Whether the operator declares an attempt safe to repeat after an irreversible write. */
  public final boolean idempotent;

  public RetrySpec(
      int maxAttempts,
      long backoffNanos,
      long maxBackoffNanos,
      double budgetRatio,
      boolean idempotent) {
    this.maxAttempts = maxAttempts;
    this.backoffNanos = backoffNanos;
    this.maxBackoffNanos = maxBackoffNanos;
    this.budgetRatio = budgetRatio;
    this.idempotent = idempotent;
  }

  @Override
  protected List<?> listValues() {
    return Arrays.asList(maxAttempts, backoffNanos, maxBackoffNanos, budgetRatio, idempotent);
  }
}
