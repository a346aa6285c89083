package dev.weir.engine.plan;

import dev.weir.guard.CallOutcome;
import dev.weir.rule.RuleSelector;
import dev.weir.rule.TargetType;
import dev.weir.rule.index.RuleIndex;
import java.util.List;
import java.util.concurrent.CancellationException;

/**
 * The base class of every {@link TargetType}. It adds what the engine needs: an index of the type's
 * rules, and the outcome of a call where a rule's {@code failure} does not decide it.
 *
 * <p>A subclass also has a lookup method for its adapters, which takes the parts of a call, reads
 * {@link ActiveRuleSet#getIndex} and returns a {@link GuardChain}.
 *
 * <p>In these methods, {@code causes} is the result of {@link OutcomeClassifier#getCausalChain}.
 */
public abstract class GuardedTarget extends TargetType {
  protected GuardedTarget(String name, Role role) {
    super(name, role);
  }

  /** Returns the type of the rule that has {@code selector}. */
  public static GuardedTarget of(RuleSelector selector) {
    return (GuardedTarget) selector.target;
  }

  protected abstract <V> RuleIndex<V> createIndex();

  /**
   * Parses the call that {@code explain} reports on. Throws {@link IllegalArgumentException} with a
   * usage hint if {@code text} is invalid.
   */
  public abstract CallDescription parseCall(String text);

  /** Returns {@code chain} with the guards of {@code rule}. Rules must be added in index order. */
  protected static GuardChain addRule(GuardChain chain, ActiveRule rule) {
    return chain.withRule(rule);
  }

  /**
   * Whether its lookup passes calls to {@link DiscoveryRules}, so that discovery needs adapters.
   */
  public boolean supportsDiscovery() {
    return false;
  }

  /** Classifies a response, for a rule without {@code failure.statuses}. */
  protected CallOutcome classifyResponse(CallResponse response, int status) {
    return CallOutcome.SUCCESS;
  }

  /** Classifies an exception, for a rule without {@code failure.exceptions}. */
  protected abstract CallOutcome classifyException(List<Throwable> causes, RuleSelector selector);

  /** Whether the caller abandoned the call, which says nothing about the dependency's health. */
  protected boolean isCancellation(List<Throwable> causes) {
    return causes.get(0) instanceof CancellationException;
  }

  /** Whether {@code thrown} is the caller's error, even if {@code failure.exceptions} lists it. */
  protected boolean isCallerError(Throwable thrown, RuleSelector selector) {
    return false;
  }

  /** Whether {@code thrown} reports a rejected login. A retry could lock the account. */
  public boolean isLoginFailure(Throwable thrown) {
    return false;
  }
}
