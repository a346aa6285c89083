package dev.weir.engine.plan;

import dev.weir.guard.CallOutcome;
import dev.weir.rule.FailureSpec;
import dev.weir.rule.Rule;
import dev.weir.rule.RuleSelector;
import dev.weir.rule.match.GlobSet;
import dev.weir.rule.match.MethodPattern;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Classifies a response or an exception under one rule's {@code failure} setting. */
public final class OutcomeClassifier {
  private static final int MAX_CAUSE_DEPTH = 16;

  private final GuardedTarget target;
  private final RuleSelector selector;
  private final FailureSpec failureSpec;

  OutcomeClassifier(Rule rule) {
    target = GuardedTarget.of(rule.selector);
    selector = rule.selector;
    failureSpec = rule.failure;
  }

  public CallOutcome classify(@Nullable CallResponse response, @Nullable Throwable thrown) {
    if (thrown != null) {
      return classify(thrown);
    }
    return response == null ? CallOutcome.SUCCESS : classify(response);
  }

  /**
   * Classifies for the metrics, where a call that does not indicate a dependency's health still
   * counts as a success or a failure. Only a cancelled call stays unknown.
   */
  CallOutcome classifyForMetrics(@Nullable CallResponse response, @Nullable Throwable thrown) {
    CallOutcome outcome = classify(response, thrown);
    if (outcome != CallOutcome.UNKNOWN
        || (thrown != null && target.isCancellation(getCausalChain(thrown)))) {
      return outcome;
    }
    return thrown == null || isIgnored(getCausalChain(thrown))
        ? CallOutcome.DECLINED
        : CallOutcome.FAILURE;
  }

  private boolean isIgnored(List<Throwable> causes) {
    return containsInstanceOfAny(causes, failureSpec.ignoredExceptions);
  }

  private CallOutcome classify(CallResponse response) {
    int status = Math.max(0, response.getStatus());
    if (failureSpec.ignoredStatuses.get(status)) {
      return CallOutcome.UNKNOWN;
    }
    for (Map.Entry<String, GlobSet> header : failureSpec.headers.entrySet()) {
      String value = response.getResponseHeader(header.getKey());
      if (value != null && header.getValue().matches(value)) {
        return CallOutcome.FAILURE;
      }
    }
    if (failureSpec.statuses != null) {
      return failureSpec.statuses.get(status) ? CallOutcome.FAILURE : CallOutcome.SUCCESS;
    }
    return target.classifyResponse(response, status);
  }

  private CallOutcome classify(Throwable thrown) {
    List<Throwable> causes = getCausalChain(thrown);
    if (isCausedByRejection(thrown) || isIgnored(causes)) {
      return CallOutcome.UNKNOWN;
    }
    if (target.isCallerError(thrown, selector)) {
      return CallOutcome.DECLINED;
    }
    if (failureSpec.exceptions != null && containsInstanceOfAny(causes, failureSpec.exceptions)) {
      return CallOutcome.FAILURE;
    }
    if (target.isCancellation(causes)) {
      return CallOutcome.UNKNOWN;
    }
    return failureSpec.exceptions == null
        ? target.classifyException(causes, selector)
        : CallOutcome.DECLINED;
  }

  /** Whether {@code thrown} or a cause is a {@code className}, which the JVM may lack. */
  public static boolean hasCause(Throwable thrown, String className) {
    return containsInstanceOfAny(getCausalChain(thrown), Collections.singleton(className));
  }

  /** Whether {@code thrown} is, or was caused by, the rejection of a nested call. */
  public static boolean isCausedByRejection(Throwable thrown) {
    for (Throwable cause : getCausalChain(thrown)) {
      if (RejectionExceptions.contains(cause)) {
        return true;
      }
    }
    return false;
  }

  /** Returns {@code thrown}, without the wrapper that futures add, followed by its causes. */
  public static List<Throwable> getCausalChain(Throwable thrown) {
    List<Throwable> causes = new ArrayList<>(4);
    Throwable cause = thrown;
    if (cause instanceof CompletionException && cause.getCause() != null) {
      cause = cause.getCause();
    }
    for (; cause != null && causes.size() < MAX_CAUSE_DEPTH; cause = cause.getCause()) {
      causes.add(cause);
    }
    return causes;
  }

  private static boolean containsInstanceOfAny(List<Throwable> causes, Set<String> classNames) {
    for (Throwable cause : causes) {
      if (isInstanceOfAny(cause, classNames)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isInstanceOfAny(Throwable thrown, Set<String> classNames) {
    for (Class<?> type = thrown.getClass();
        type != null && !classNames.isEmpty();
        type = type.getSuperclass()) {
      if (classNames.contains(type.getName())
          || classNames.contains(MethodPattern.normalizeClassName(type.getName()))
          || classNames.contains(type.getSimpleName())) {
        return true;
      }
    }
    return false;
  }
}
