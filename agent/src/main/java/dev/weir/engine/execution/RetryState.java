package dev.weir.engine.execution;

import dev.weir.engine.Engine;
import dev.weir.engine.context.Deadline;
import dev.weir.engine.context.RetryScope;
import dev.weir.engine.metrics.PolicyEvent;
import dev.weir.engine.plan.ActiveRule;
import dev.weir.rule.RetrySpec;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The retry state of one call: whether another attempt may follow, and after what delay. */
final class RetryState extends RetryScope {
  /** Returned by {@link #computeRetryDelayNanos} if no attempt follows. */
  static final long NO_RETRY = -1;

  private final Engine engine;
  private final ActiveRule rule;
  private int attemptCount;

  RetryState(Engine engine, ActiveRule rule, @Nullable RetryScope outer) {
    super(outer);
    this.engine = engine;
    this.rule = rule;
  }

  void countCall() {
    rule.state.getRetryBudget().recordCall(engine.clock.getCoarseNanos());
  }

  void countAttempt() {
    if (attemptCount++ > 0) {
      rule.state.countEvent(PolicyEvent.RETRY);
    }
    areNestedRetriesExhausted = false;
  }

  /** Returns the delay before the next attempt, or {@link #NO_RETRY}. */
  long computeRetryDelayNanos(
      ExecutionResult result,
      GuardedOperation operation,
      CallSafety safety,
      @Nullable Deadline deadline) {
    RetrySpec retrySpec = rule.rule.executionPolicy.retry;
    if (retrySpec == null
        || areNestedRetriesExhausted
        || !operation.supportsRetry()
        || operation.isCancelled()) {
      return NO_RETRY;
    }
    boolean hasFailed = result.isFailureUnder(rule);
    if (!operation.isRetryable(retrySpec, result, hasFailed)) {
      if (hasFailed) {
        suppressOuterRetries();
      }
      return NO_RETRY;
    }
    long nowNanos = engine.clock.getNanos();
    long retryAfterNanos =
        operation.getRetryAfterNanos(result, nowNanos + engine.clock.getUtcOffsetNanos());
    long delayNanos = Math.max(retryAfterNanos, computeBackoffNanos(retrySpec));
    if (attemptCount >= retrySpec.maxAttempts
        || retryAfterNanos > retrySpec.maxBackoffNanos
        || (deadline != null && delayNanos >= deadline.getRemainingNanos())) {
      suppressOuterRetries();
      return NO_RETRY;
    }
    if (!safety.allowsRetry(rule, retrySpec, operation, result)) {
      // An outer rule may be outside the transaction, and may retry what this one never did.
      if (attemptCount > 1) {
        suppressOuterRetries();
      }
      return NO_RETRY;
    }
    if (!rule.state.getRetryBudget().tryAcquireRetry(retrySpec.budgetRatio, nowNanos)) {
      suppressOuterRetries();
      return NO_RETRY;
    }
    return delayNanos;
  }

  /**
   * Returns 50% to 100% of the exponential backoff, so that callers that failed together do not
   * retry together.
   */
  private long computeBackoffNanos(RetrySpec retrySpec) {
    double fullBackoffNanos =
        Math.min(
            (double) retrySpec.maxBackoffNanos,
            retrySpec.backoffNanos * Math.pow(2, attemptCount - 1));
    return (long) (fullBackoffNanos * (1 + ThreadLocalRandom.current().nextDouble()) / 2);
  }
}
