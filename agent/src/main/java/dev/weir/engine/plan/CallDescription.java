package dev.weir.engine.plan;

import dev.weir.rule.Rule;
import dev.weir.rule.RuleSelector;
import dev.weir.rule.RuleSet;
import dev.weir.rule.TargetType;
import dev.weir.rule.match.CallMatcher;
import dev.weir.rule.match.CallPattern;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A call described in the arguments of {@code explain}. {@code toString} returns the canonical form
 * that rules match.
 */
public interface CallDescription {
  TargetType getTarget();

  /**
   * Returns whether {@code rule}, which has this call's target, matches the call, ignoring its mode
   * and conditions.
   */
  boolean isMatchedBy(Rule rule);

  /**
   * Returns whether {@code rule} would match the call if it had {@code patterns} and no {@code
   * except}.
   */
  default boolean isMatchedBy(Rule rule, List<CallPattern> patterns) {
    RuleSelector selector = rule.selector;
    RuleSelector modifiedSelector =
        new RuleSelector(
            selector.target,
            patterns,
            Collections.emptyList(),
            selector.onConnect,
            selector.sqlPatterns,
            null,
            null);
    return isMatchedBy(
        new Rule(
            rule.name,
            rule.mode,
            modifiedSelector,
            Collections.emptyList(),
            rule.failure,
            rule.executionPolicy));
  }

  boolean isSelectedBy(CallMatcher matcher);

  /**
   * Returns why {@code rule} almost matches the call, or null if it does not. Ignores {@code
   * except}.
   */
  @Nullable String describeNearMiss(Rule rule);

  default boolean isExempt(RuleSet rules) {
    return false;
  }
}
