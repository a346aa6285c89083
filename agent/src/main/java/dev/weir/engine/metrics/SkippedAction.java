package dev.weir.engine.metrics;

import dev.weir.rule.Rule;

/** What a rule does not do to a call where that could harm the application's data. */
public enum SkippedAction {
  RETRY("a retry", "retry.idempotent = true"),
  FALLBACK("a fallback", "fallback.on-writes = true"),
  DEADLINE("its deadline", "after-write = enforce"),
  REJECTION("a rejection", "after-write = enforce");

  final String description;

  /** The setting that enables the action, for the reasons that can be overridden. */
  final String optIn;

  SkippedAction(String description, String optIn) {
    this.description = description;
    this.optIn = optIn;
  }

  /** Whether {@code rule} has a guard that can take this action. */
  public boolean isPossibleIn(Rule rule) {
    switch (this) {
      case RETRY:
        return rule.executionPolicy.retry != null;
      case FALLBACK:
        return rule.executionPolicy.fallback != null;
      case DEADLINE:
        return rule.executionPolicy.deadlineNanos > 0;
      default:
        return rule.selector.target.executesSql() && rule.hasAdmissionGuard();
    }
  }
}
