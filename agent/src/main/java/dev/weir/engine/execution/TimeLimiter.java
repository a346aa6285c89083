package dev.weir.engine.execution;

import dev.weir.engine.Engine;
import dev.weir.engine.context.Deadline;
import dev.weir.engine.context.RequestContext;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.context.WriteScope;
import dev.weir.engine.metrics.PolicyEvent;
import dev.weir.engine.plan.ActiveRule;
import dev.weir.engine.plan.ExecutionPolicies;
import dev.weir.rule.text.TextFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The time limits of one {@link Execution}. They bound each attempt, and determine whether it timed
 * out.
 */
final class TimeLimiter {
  private final RequestContext context;
  private final ExecutionPolicies policies;

  // The earliest limit of each kind. Set by resolve.
  private @Nullable Deadline deadline;
  private @Nullable Deadline methodTimeout;
  private boolean isDeadlineApplicable;
  private boolean isOwnTimeoutApplicable;
  private boolean isBlocking;

  TimeLimiter(ExecutionPolicies policies, RequestContext context) {
    this.policies = policies;
    this.context = context;
  }

  /**
   * Resolves the limits for the whole call. It must precede the recording of the call's own write.
   */
  void resolve(GuardedOperation operation, boolean isBlocking) {
    this.isBlocking = isBlocking;
    isOwnTimeoutApplicable =
        policies.timeoutRule != null && operation.acceptsTimeLimit(policies.timeoutRule);
    if (context.deadline != null) {
      deadline =
          context.deadline.resolveForCall(operation.isJdbc(), !operation.runsApplicationCode());
      isDeadlineApplicable = deadline != null && isApplicable(deadline, operation);
    }
    if (context.methodTimeout != null) {
      Deadline earliest = context.methodTimeout.resolveForCall(operation.isJdbc(), false);
      methodTimeout = earliest != null && isApplicable(earliest, operation) ? earliest : null;
    }
  }

  /** A call that must not be stopped partway may still be kept from starting. */
  private static boolean isApplicable(Deadline limit, GuardedOperation operation) {
    return !operation.runsApplicationCode()
        && ((operation.isAbortable() && operation.acceptsTimeLimit(limit.rule))
            || limit.getRemainingNanos() <= 0);
  }

  /** Returns the deadline, enforced or observed, if it applies to the call and has expired. */
  @Nullable Deadline findExpiredDeadline() {
    return isDeadlineApplicable && deadline != null && deadline.getRemainingNanos() <= 0
        ? deadline
        : null;
  }

  /** Returns the message for a call whose enclosing method has timed out, or else null. */
  @Nullable String describeExpiredMethodTimeout() {
    return methodTimeout != null && methodTimeout.getRemainingNanos() <= 0
        ? formatTimeout(methodTimeout.rule, methodTimeout.describe())
        : null;
  }

  /** Returns the limit that ends a wait for permits. */
  @Nullable Deadline getWaitLimit() {
    return selectEarlier(isDeadlineApplicable ? getEnforcedDeadline() : null);
  }

  /** Returns the limit that a retry must start before. */
  @Nullable Deadline getRetryLimit() {
    return selectEarlier(getEnforcedDeadline());
  }

  private @Nullable Deadline getEnforcedDeadline() {
    return deadline != null && deadline.isEnforced() ? deadline : null;
  }

  private @Nullable Deadline selectEarlier(@Nullable Deadline other) {
    return other == null || (methodTimeout != null && methodTimeout.precedes(other))
        ? methodTimeout
        : other;
  }

  /** Returns the method timeouts that calls inside a method's {@code attempt} are under. */
  @Nullable Deadline getNestedTimeouts(GuardedOperation method, Attempt attempt, WriteScope scope) {
    return policies.timeoutRule == null
        ? context.methodTimeout
        : Deadline.ofMethodTimeout(
            policies.timeoutRule,
            attempt.ownExpiryNanos,
            method.mayReturnResponse() ? 0 : attempt.timeoutNanos,
            scope,
            attempt.createFinishedCheck(),
            context.methodTimeout);
  }

  Attempt createAttempt(Engine engine) {
    ActiveRule timeoutRule = isOwnTimeoutApplicable ? policies.timeoutRule : null;
    long timeoutNanos = timeoutRule == null ? 0 : timeoutRule.rule.executionPolicy.timeoutNanos;
    boolean inheritsReadTimeout = timeoutNanos == 0 && isBlocking;
    return new Attempt(
        engine,
        timeoutNanos,
        inheritsReadTimeout && methodTimeout != null
            ? methodTimeout.readTimeoutNanos
            : timeoutNanos,
        isDeadlineApplicable ? getEnforcedDeadline() : null,
        policies.sendsDeadline ? engine.getRules().ruleSet.deadlineHeader : null,
        methodTimeout);
  }

  /** Whether an {@code attempt} that timed out was granted enough time to count as a failure. */
  boolean countsAsFailure(Attempt attempt) {
    Deadline enclosingLimit = attempt.getEnclosingLimit();
    return enclosingLimit == null || enclosingLimit.countsAsFailure(attempt.timeoutNanos);
  }

  /**
   * Converts the result of a stopped attempt to a timeout, or else extracts the response from its
   * value.
   */
  ExecutionResult interpretResult(
      GuardedOperation operation, Attempt attempt, ExecutionResult rawResult) {
    if (!rawResult.timedOut && (rawResult.thrown == null || !attempt.isOverdue())) {
      return new ExecutionResult(
          rawResult.value,
          rawResult.thrown,
          rawResult.value == null ? null : operation.toResponseView(rawResult.value),
          rawResult.wasInvoked,
          false);
    }
    String message = countTimeout(attempt);
    if (rawResult.thrown == null && rawResult.wasInvoked && operation.keepsLateValue()) {
      return rawResult;
    }
    if (rawResult.value != null) {
      operation.discard(rawResult.value);
    }
    return new ExecutionResult(
        null,
        operation.createTimeoutException(message, rawResult.thrown),
        null,
        rawResult.wasInvoked,
        true);
  }

  private String countTimeout(Attempt attempt) {
    Deadline enclosingLimit = attempt.getEnclosingLimit();
    ActiveRule rule =
        Objects.requireNonNull(enclosingLimit != null ? enclosingLimit.rule : policies.timeoutRule);
    // An enclosing method counts its own timeout when it returns.
    if (enclosingLimit == null || !enclosingLimit.isMethodTimeout()) {
      rule.state.countEvent(PolicyEvent.TIMEOUT);
    } else {
      ThreadContext.current().recordMethodAbortedByTimeout();
    }
    return formatTimeout(
        rule,
        enclosingLimit != null
            ? enclosingLimit.describe()
            : "timeout of " + TextFormat.formatDuration(rule.rule.executionPolicy.timeoutNanos));
  }

  private static String formatTimeout(ActiveRule rule, String limit) {
    return "rule '" + rule.state.name + "' stopped the call at its " + limit;
  }
}
