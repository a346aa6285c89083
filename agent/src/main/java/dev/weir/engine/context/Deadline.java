package dev.weir.engine.context;

import dev.weir.engine.metrics.SkipReason;
import dev.weir.engine.metrics.SkippedAction;
import dev.weir.engine.plan.ActiveRule;
import dev.weir.engine.plan.ExecutionPolicies;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.ExecutionPolicySpec;
import dev.weir.rule.text.TextFormat;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A time limit on the HTTP and JDBC calls inside a request or method: a rule's {@code deadline}, or
 * a method's {@code timeout}. It is immutable, and links to the enclosing limit of its kind.
 */
public final class Deadline {
  public final ActiveRule rule;
  private final long expiryNanos;

  /** The read timeout for a response that the method's own thread reads, or 0 for none. */
  public final long readTimeoutNanos;

  /** The scope of the request or method. Null in a copy that no write can suspend. */
  private final @Nullable WriteScope scope;

  /** For a method's timeout: whether the method has returned in time. Null for a deadline. */
  private final @Nullable BooleanSupplier hasMethodReturned;

  private final @Nullable Deadline outer;

  private Deadline(
      ActiveRule rule,
      long expiryNanos,
      long readTimeoutNanos,
      @Nullable WriteScope scope,
      @Nullable BooleanSupplier hasMethodReturned,
      @Nullable Deadline outer) {
    this.rule = rule;
    this.expiryNanos = expiryNanos;
    this.readTimeoutNanos = readTimeoutNanos;
    this.scope = scope;
    this.hasMethodReturned = hasMethodReturned;
    this.outer = outer;
  }

  /**
   * Starts the deadlines of {@code policies}, each capped at {@code maxNanos}, inside {@code
   * outer}.
   */
  public static @Nullable Deadline startAll(
      ExecutionPolicies policies, long maxNanos, WriteScope scope, @Nullable Deadline outer) {
    Deadline deadline = outer;
    for (int i = 0; i < policies.deadlineRules.size(); i++) {
      ActiveRule rule = policies.deadlineRules.get(i);
      long durationNanos = Math.min(maxNanos, rule.rule.executionPolicy.deadlineNanos);
      deadline =
          new Deadline(
              rule,
              rule.state.services.clock.getNanos() + durationNanos,
              0,
              scope.request,
              null,
              deadline);
    }
    return deadline;
  }

  /** Applies the {@code timeout} of a method's attempt to the calls inside it. */
  public static Deadline ofMethodTimeout(
      ActiveRule rule,
      long expiryNanos,
      long readTimeoutNanos,
      WriteScope scope,
      BooleanSupplier hasMethodReturned,
      @Nullable Deadline outer) {
    return new Deadline(rule, expiryNanos, readTimeoutNanos, scope, hasMethodReturned, outer);
  }

  /**
   * Returns the earliest limit on a call that starts now, or null if none applies. An enforced
   * limit takes precedence over an observed one. After an irreversible write a deadline does not
   * apply to JDBC, and any other call gets the full duration.
   *
   * @param countsSkips whether to count each deadline that would otherwise reject the call
   */
  public @Nullable Deadline resolveForCall(boolean isJdbc, boolean countsSkips) {
    Deadline earliest = null;
    for (Deadline deadline = this; deadline != null; deadline = deadline.outer) {
      Deadline candidate =
          deadline.isSuspendedByWrite() ? deadline.restart(isJdbc, countsSkips) : deadline;
      if (candidate != null && (earliest == null || !earliest.precedes(candidate))) {
        earliest = candidate;
      }
    }
    return earliest;
  }

  private boolean isSuspendedByWrite() {
    return scope != null
        && !rule.rule.executionPolicy.enforcesAfterWrite
        && scope.hasIrreversibleWrite();
  }

  private @Nullable Deadline restart(boolean isJdbc, boolean countsSkips) {
    if (countsSkips && !isMethodTimeout() && isEnforced() && getRemainingNanos() <= 0) {
      rule.state.countSkip(SkippedAction.DEADLINE, SkipReason.REQUEST_HAS_WRITTEN);
    }
    long restartedExpiryNanos = rule.state.services.clock.getNanos() + getDurationNanos();
    return isJdbc && !isMethodTimeout()
        ? null
        : new Deadline(rule, restartedExpiryNanos, readTimeoutNanos, null, hasMethodReturned, null);
  }

  /** Copies the limits for a call that another thread will start. No later write suspends them. */
  Deadline copyForHandOff() {
    return new Deadline(
        rule,
        expiryNanos,
        0,
        isSuspendedByWrite() ? scope : null,
        hasMethodReturned,
        outer == null ? null : outer.copyForHandOff());
  }

  /** Whether this or an enclosing limit has expired, and {@code innerScope} is inside that one. */
  boolean hasExpiredAround(@Nullable WriteScope innerScope) {
    return (scope != null && getRemainingNanos() <= 0 && scope.encloses(innerScope))
        || (outer != null && outer.hasExpiredAround(innerScope));
  }

  public boolean precedes(Deadline other) {
    return rule.mode == other.rule.mode ? getEndNanos() < other.getEndNanos() : isEnforced();
  }

  public boolean isMethodTimeout() {
    return hasMethodReturned != null;
  }

  /** Whether it is the timeout of a method that has returned, and so bounds nothing any more. */
  public boolean isObsolete() {
    return hasMethodReturned != null && hasMethodReturned.getAsBoolean();
  }

  public boolean isEnforced() {
    return rule.mode == EnforcementMode.ENFORCE;
  }

  private long getEndNanos() {
    return isObsolete() ? Long.MAX_VALUE : expiryNanos;
  }

  public long getRemainingNanos() {
    return isObsolete() ? Long.MAX_VALUE : expiryNanos - rule.state.services.clock.getNanos();
  }

  private long getDurationNanos() {
    ExecutionPolicySpec policySpec = rule.rule.executionPolicy;
    return isMethodTimeout() ? policySpec.timeoutNanos : policySpec.deadlineNanos;
  }

  /** Whether a call that was stopped after {@code grantedNanos} counts as a failure. */
  public boolean countsAsFailure(long grantedNanos) {
    return grantedNanos >= getDurationNanos() / 2;
  }

  public String describe() {
    return (isMethodTimeout() ? "timeout of " : "deadline of ")
        + TextFormat.formatDuration(getDurationNanos());
  }
}
