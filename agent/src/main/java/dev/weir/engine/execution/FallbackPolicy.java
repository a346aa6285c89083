package dev.weir.engine.execution;

import dev.weir.engine.context.Deadline;
import dev.weir.engine.plan.ActiveRule;
import dev.weir.engine.plan.OutcomeClassifier;
import dev.weir.rule.FallbackSpec;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides whether a fallback replaces the last result of an {@link Execution}. */
final class FallbackPolicy {
  private FallbackPolicy() {}

  /** {@code wasRejected} means that no attempt was made. */
  static boolean isApplicable(
      Execution execution, ActiveRule rule, FallbackSpec fallback, boolean wasRejected) {
    GuardedOperation operation = execution.getOperation();
    ExecutionResult result = Objects.requireNonNull(execution.getLastResult());
    return !operation.isCancelled()
        && (wasRejected || hasFailed(result, rule))
        && !isExpired(fallback, execution.timeLimiter.getWaitLimit())
        && operation.canFallBack(fallback, result)
        && execution.safety.allowsFallback(rule, fallback, operation, result, wasRejected);
  }

  private static boolean hasFailed(ExecutionResult result, ActiveRule rule) {
    return result.isFailureUnder(rule)
        || (result.thrown != null && OutcomeClassifier.isCausedByRejection(result.thrown));
  }

  /** Only a fallback that makes a remote call needs time. */
  private static boolean isExpired(FallbackSpec fallback, @Nullable Deadline limit) {
    return fallback.makesRemoteCall() && limit != null && limit.getRemainingNanos() <= 0;
  }
}
