package dev.weir.engine.execution;

import dev.weir.engine.plan.ActiveRule;
import dev.weir.rule.FaultInjectionSpec;
import org.jspecify.annotations.Nullable;

/** The effect of a rule's {@code fault} setting on one attempt. */
public final class InjectedFault {
  private static final InjectedFault NONE = new InjectedFault(0, null);

  public final long delayNanos;

  /** The message of the exception that replaces the call, or null. */
  public final @Nullable String errorMessage;

  private InjectedFault(long delayNanos, @Nullable String errorMessage) {
    this.delayNanos = delayNanos;
    this.errorMessage = errorMessage;
  }

  public static InjectedFault of(@Nullable ActiveRule rule) {
    FaultInjectionSpec spec = rule == null ? null : rule.rule.executionPolicy.faultInjection;
    if (rule == null || spec == null) {
      return NONE;
    }
    return new InjectedFault(
        spec.delayNanos,
        spec.injectsError
            ? "rule '" + rule.state.name + "' failed the call by fault injection"
            : null);
  }

  boolean exceedsTimeout(Attempt attempt) {
    return attempt.timeoutNanos > 0 && delayNanos >= attempt.timeoutNanos;
  }
}
