package dev.weir.engine.plan;

import dev.weir.rule.Priority;
import dev.weir.rule.PrioritySpec;
import dev.weir.rule.match.CallMatcher;

/**
 * Selects the variant of a rule for a call's priority. The priority is thus part of the call's
 * chain, and is resolved only when the chain is. A call that matches both {@code shed-first} and
 * {@code shed-last} is shed last.
 */
public final class PriorityResolver {
  public final CallMatcher shedFirst;
  public final CallMatcher shedLast;

  private final ActiveRule shedFirstRule;
  private final ActiveRule normalRule;
  private final ActiveRule shedLastRule;

  PriorityResolver(ActiveRule baseRule, PrioritySpec priorities) {
    shedFirst = priorities.shedFirst;
    shedLast = priorities.shedLast;
    shedFirstRule = baseRule.createPriorityVariant(Priority.SHED_FIRST);
    normalRule = baseRule;
    shedLastRule = baseRule.createPriorityVariant(Priority.SHED_LAST);
  }

  /** Takes whether the call matches {@link #shedFirst} and {@link #shedLast}. */
  public ActiveRule resolveRule(boolean matchesShedFirst, boolean matchesShedLast) {
    return matchesShedLast ? shedLastRule : matchesShedFirst ? shedFirstRule : normalRule;
  }

  /**
   * Returns the variant with the same priority as {@code previousRule}, an earlier version of the
   * rule.
   */
  ActiveRule resolveAfterReload(ActiveRule previousRule) {
    PriorityResolver previousResolver = previousRule.baseRule.priorityResolver;
    return previousResolver == null || previousRule == previousResolver.normalRule
        ? normalRule
        : previousRule == previousResolver.shedLastRule ? shedLastRule : shedFirstRule;
  }
}
