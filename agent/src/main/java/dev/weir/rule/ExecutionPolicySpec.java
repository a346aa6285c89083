package dev.weir.rule;

import dev.weir.rule.value.ValueObject;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The settings that control how an admitted call is executed. */
public final class ExecutionPolicySpec extends ValueObject {
  public static final ExecutionPolicySpec NONE =
      new ExecutionPolicySpec(0, 0, false, null, null, null, false, false);

  /** 0 for none. */
  public final long timeoutNanos;

  /** 0 for none. */
  public final long deadlineNanos;

  public final boolean sendsDeadline;
  public final @Nullable RetrySpec retry;
  public final @Nullable FallbackSpec fallback;
  public final @Nullable FaultInjectionSpec faultInjection;

  /** {@code read-only}: the rule's calls, and those nested in them, are not writes. */
  public final boolean isReadOnly;

  /** {@code after-write = enforce}: the rule's guards still apply after a write. */
  public final boolean enforcesAfterWrite;

  public ExecutionPolicySpec(
      long timeoutNanos,
      long deadlineNanos,
      boolean sendsDeadline,
      @Nullable RetrySpec retry,
      @Nullable FallbackSpec fallback,
      @Nullable FaultInjectionSpec faultInjection,
      boolean isReadOnly,
      boolean enforcesAfterWrite) {
    this.timeoutNanos = timeoutNanos;
    this.deadlineNanos = deadlineNanos;
    this.sendsDeadline = sendsDeadline;
    this.retry = retry;
    this.fallback = fallback;
    this.faultInjection = faultInjection;
    this.isReadOnly = isReadOnly;
    this.enforcesAfterWrite = enforcesAfterWrite;
  }

  public boolean isEmpty() {
    return timeoutNanos == 0
        && deadlineNanos == 0
        && !sendsDeadline
        && retry == null
        && fallback == null
        && faultInjection == null
        && !isReadOnly;
  }

  @Override
  protected List<?> listValues() {
    return Arrays.asList(
        timeoutNanos,
        deadlineNanos,
        sendsDeadline,
        retry,
        fallback,
        faultInjection,
        isReadOnly,
        enforcesAfterWrite);
  }
}
