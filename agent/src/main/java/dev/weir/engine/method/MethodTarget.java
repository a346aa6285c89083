package dev.weir.engine.method;

import dev.weir.engine.jdbc.JdbcTarget;
import dev.weir.engine.plan.ActiveRule;
import dev.weir.engine.plan.ActiveRuleSet;
import dev.weir.engine.plan.CallDescription;
import dev.weir.engine.plan.GuardChain;
import dev.weir.engine.plan.GuardedTarget;
import dev.weir.engine.plan.PriorityResolver;
import dev.weir.guard.CallOutcome;
import dev.weir.rule.FallbackForm;
import dev.weir.rule.RuleSelector;
import dev.weir.rule.index.MethodRuleIndex;
import dev.weir.rule.index.RuleIndex;
import dev.weir.rule.match.CallPattern;
import dev.weir.rule.match.MethodPattern;
import dev.weir.rule.match.MethodSignature;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** The {@code method} target type: calls of the application's own methods. */
public final class MethodTarget extends GuardedTarget {
  public static final MethodTarget INSTANCE = new MethodTarget();

  private MethodTarget() {
    super("method", Role.IN_PROCESS);
  }

  /** {@code signatures} are one method's, as its class and each supertype declare it. */
  public static GuardChain matchMethod(
      ActiveRuleSet rules, Collection<MethodSignature> signatures) {
    GuardChain chain = GuardChain.EMPTY;
    MethodRuleIndex<ActiveRule> index = (MethodRuleIndex<ActiveRule>) rules.getIndex(INSTANCE);
    if (index == null) {
      return chain;
    }
    for (ActiveRule rule : index.find(signatures)) {
      PriorityResolver resolver = rule.priorityResolver;
      chain =
          addRule(
              chain,
              resolver == null
                  ? rule
                  : resolver.resolveRule(
                      resolver.shedFirst.matches(signatures),
                      resolver.shedLast.matches(signatures)));
    }
    return chain;
  }

  @Override
  public CallPattern parsePattern(String text) {
    return new MethodPattern(text);
  }

  @Override
  public CallDescription parseCall(String text) {
    return new MethodCallDescription(text);
  }

  @Override
  public List<FallbackForm> getFallbackForms() {
    return Arrays.asList(FallbackForm.VALUE, FallbackForm.METHOD, FallbackForm.THROW);
  }

  @Override
  protected <V> RuleIndex<V> createIndex() {
    return new MethodRuleIndex<>();
  }

  @Override
  protected CallOutcome classifyException(List<Throwable> causes, RuleSelector selector) {
    return causes.get(0) instanceof Exception ? CallOutcome.FAILURE : CallOutcome.UNKNOWN;
  }

  @Override
  public boolean isLoginFailure(Throwable thrown) {
    return JdbcTarget.INSTANCE.isLoginFailure(thrown);
  }
}
