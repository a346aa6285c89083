package dev.weir.engine.plan;

import dev.weir.guard.Guard;
import dev.weir.rule.EnforcementMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The rules that match a call, with their guards in acquisition order. Immutable. */
public final class GuardChain {
  public static final GuardChain EMPTY = new GuardChain();

  final ActiveRule[] rules;

  /** Enforced bindings, then observed ones. */
  public final GuardBinding[] bindings;

  public final int enforcedCount;

  /** The list of all bindings. */
  public final @Nullable GuardChainNode acquireNodes;

  /** The list of bindings that need the call's key. */
  public final @Nullable GuardChainNode keyedNodes;

  /** The list of bindings that record the call's outcome. */
  public final @Nullable GuardChainNode outcomeNodes;

  /** The list of bindings whose permits are held until the call ends. */
  public final @Nullable GuardChainNode releaseNodes;

  public final ExecutionPolicies policies;
  public final boolean isKeyed;
  final boolean allowsWaiting;
  public final boolean readsTraceId;
  public final boolean isConditional;

  /** Whether a call nested in another call under the same rule counts as part of that call. */
  public final boolean isReentrant;

  /** The chain that this one extends with its last rule. */
  private final @Nullable GuardChain parentChain;

  /** Selects the bindings that this chain bypasses. Null for none. */
  private final @Nullable Predicate<GuardBinding> bypassPredicate;

  private volatile @Nullable GuardChain lastAppendedChain;

  private GuardChain() {
    this(null, new ActiveRule[0], null);
  }

  GuardChain(GuardChain parentChain, ActiveRule addedRule) {
    this(parentChain, appendRule(parentChain.rules, addedRule), null);
  }

  private GuardChain(
      @Nullable GuardChain parentChain,
      ActiveRule[] rules,
      @Nullable Predicate<GuardBinding> bypassPredicate) {
    this.parentChain = parentChain;
    this.bypassPredicate = bypassPredicate;
    this.rules = rules;
    List<GuardBinding> sortedBindings = new ArrayList<>();
    boolean anyConditional = false;
    boolean anyReadsTraceId = false;
    for (ActiveRule rule : rules) {
      for (GuardBinding binding : rule.bindings) {
        if (bypassPredicate == null || !bypassPredicate.test(binding)) {
          sortedBindings.add(binding);
        } else {
          Guard bypass = binding.guard.createBypass();
          if (bypass != null) {
            sortedBindings.add(new GuardBinding(rule, binding.type, bypass));
          }
        }
        anyReadsTraceId |= binding.guard.readsTraceId();
      }
      anyConditional |= rule.isConditional();
    }
    Collections.sort(sortedBindings);
    bindings = sortedBindings.toArray(new GuardBinding[0]);
    GuardChainNode acquireHead = null;
    GuardChainNode keyedHead = null;
    GuardChainNode outcomeHead = null;
    GuardChainNode releaseHead = null;
    int enforcedTotal = 0;
    boolean anyAllowsWaiting = false;
    for (int i = bindings.length - 1; i >= 0; i--) {
      GuardBinding binding = bindings[i];
      acquireHead = new GuardChainNode(binding, i, acquireHead);
      keyedHead = binding.isKeyed ? new GuardChainNode(binding, i, keyedHead) : keyedHead;
      outcomeHead =
          binding.guard.requiresOutcome()
              ? new GuardChainNode(binding, i, outcomeHead)
              : outcomeHead;
      releaseHead =
          binding.guard.requiresRelease()
              ? new GuardChainNode(binding, i, releaseHead)
              : releaseHead;
      enforcedTotal += binding.isObserved ? 0 : 1;
      anyAllowsWaiting |= binding.allowsWaiting;
    }
    acquireNodes = acquireHead;
    keyedNodes = keyedHead;
    outcomeNodes = outcomeHead;
    releaseNodes = releaseHead;
    enforcedCount = enforcedTotal;
    isKeyed = keyedHead != null;
    allowsWaiting = anyAllowsWaiting;
    isConditional = anyConditional;
    readsTraceId = anyReadsTraceId;
    policies = ExecutionPolicies.of(rules);
    isReentrant = rules.length > 0 && rules[0].getTarget().runsApplicationCode();
  }

  private static ActiveRule[] appendRule(ActiveRule[] rules, ActiveRule addedRule) {
    ActiveRule[] extendedRules = Arrays.copyOf(rules, rules.length + 1);
    extendedRules[rules.length] = addedRule;
    return extendedRules;
  }

  public boolean isEmpty() {
    return this == EMPTY;
  }

  /** Whether admitting a call needs populated {@link CallAttributes}. */
  public boolean readsAttributes() {
    return isKeyed || isConditional;
  }

  /** Whether a call needs an {@code Execution}, because it has policies beyond admission. */
  public boolean needsExecution() {
    return policies != ExecutionPolicies.NONE;
  }

  /** Whether a call may be made to wait. */
  public boolean mayQueue() {
    return allowsWaiting;
  }

  /** Whether anything depends on when or how a call ends. */
  public boolean needsEndNotification() {
    return outcomeNodes != null || releaseNodes != null;
  }

  /**
   * Returns this chain with {@code rule} appended. The chain and the rule each cache their last
   * result, which covers the common case of one broad rule and many narrow ones, in either order.
   */
  GuardChain withRule(ActiveRule rule) {
    if (isEmpty()) {
      return rule.singleRuleChain;
    }
    GuardChain appendedChain = lastAppendedChain;
    if (appendedChain != null && appendedChain.rules[rules.length] == rule) {
      return appendedChain;
    }
    appendedChain = rule.lastAppendedChain;
    if (appendedChain == null || appendedChain.parentChain != this) {
      appendedChain = new GuardChain(this, rule);
      lastAppendedChain = appendedChain;
      rule.lastAppendedChain = appendedChain;
    }
    return appendedChain;
  }

  public boolean isJdbc() {
    return rules.length > 0 && rules[0].getTarget().executesSql();
  }

  /**
   * Returns a copy in which the bindings that match {@code selector} block no call. A bulkhead
   * still counts the call.
   */
  public GuardChain bypassGuards(Predicate<GuardBinding> selector) {
    return new GuardChain(
        null, rules, bypassPredicate == null ? selector : bypassPredicate.or(selector));
  }

  public boolean containsRule(RuleState state) {
    for (ActiveRule rule : rules) {
      if (rule.state == state) {
        return true;
      }
    }
    return false;
  }

  /**
   * Returns this chain without the rules whose conditions fail, or that the thread is already
   * inside.
   */
  public GuardChain filterApplicableRules(
      CallAttributes attributes, EnclosingRules enclosingRules) {
    GuardChain chain = EMPTY;
    for (ActiveRule rule : rules) {
      if (!(isReentrant && enclosingRules.isInsideRule(rule.state)) && rule.appliesTo(attributes)) {
        chain = chain.withRule(rule);
      }
    }
    return chain;
  }

  public boolean isOutdated() {
    for (ActiveRule rule : rules) {
      if (rule.state.currentRule != rule.baseRule) {
        return true;
      }
    }
    return false;
  }

  /** Returns the chain of the current versions of the same rules. */
  public GuardChain toCurrentVersion() {
    GuardChain chain = EMPTY;
    for (ActiveRule rule : rules) {
      ActiveRule currentRule = rule.state.currentRule;
      if (currentRule != null && currentRule.mode != EnforcementMode.OFF) {
        chain =
            chain.withRule(
                currentRule.priorityResolver == null
                    ? currentRule
                    : currentRule.priorityResolver.resolveAfterReload(rule));
      }
    }
    return bypassPredicate == null ? chain : chain.bypassGuards(bypassPredicate);
  }
}
