package dev.weir.engine.plan;

import dev.weir.engine.metrics.RuleMetrics;
import dev.weir.guard.Guard;
import dev.weir.guard.GuardType;
import dev.weir.guard.registry.GuardTypes;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.Priority;
import dev.weir.rule.PrioritySpec;
import dev.weir.rule.Rule;
import dev.weir.rule.RuleSelector;
import dev.weir.rule.TargetType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One version of a rule. Its guards inherit the state of the previous version's guards. */
public final class ActiveRule {
  public final Rule rule;

  /** The rule's mode, capped by the file's mode. */
  public final EnforcementMode mode;

  public final RuleState state;
  public final OutcomeClassifier outcomeClassifier;
  public final List<GuardBinding> bindings = new ArrayList<>(3);

  /** The chain of a call that only this rule matches. */
  final GuardChain singleRuleChain;

  /** The latest chain created by appending this rule to another chain. */
  volatile @Nullable GuardChain lastAppendedChain;

  /** Null unless its calls are counted. */
  public final @Nullable RuleMetrics metrics;

  /** A cache for what the rule's target type derives from it. Only that type uses it. */
  public volatile @Nullable Object targetData;

  /** The version that this is a priority variant of, or else this one. */
  final ActiveRule baseRule;

  /** Null unless {@code shed-first} or {@code shed-last} assigns priorities to its calls. */
  public final @Nullable PriorityResolver priorityResolver;

  public ActiveRule(Rule rule, EnforcementMode mode, RuleState state) {
    this.rule = rule;
    this.mode = mode;
    this.state = state;
    outcomeClassifier = new OutcomeClassifier(rule);
    boolean isObserved = mode == EnforcementMode.OBSERVE;
    for (GuardType type : GuardTypes.getAll()) {
      if (rule.hasGuard(type.getName())) {
        for (Guard guard :
            type.createGuards(rule, isObserved, state.listCurrentGuards(type), state)) {
          bindings.add(new GuardBinding(this, type, guard));
        }
      }
    }
    if (state.discoveryGuard != null) {
      bindings.add(new GuardBinding(this, null, state.discoveryGuard));
    }
    metrics = null;
    baseRule = this;
    singleRuleChain = new GuardChain(GuardChain.EMPTY, this);
    priorityResolver = createPriorityResolver(this);
  }

  /**
   * Copies {@code source}. With a {@code priority}, the copy is the variant for calls of that
   * priority.
   */
  private ActiveRule(
      ActiveRule source, @Nullable RuleMetrics metrics, @Nullable Priority priority) {
    rule = source.rule;
    mode = source.mode;
    state = source.state;
    outcomeClassifier = source.outcomeClassifier;
    this.metrics = metrics;
    for (GuardBinding binding : source.bindings) {
      if (binding.type != null) {
        Guard guard = priority == null ? binding.guard : binding.guard.forPriority(priority);
        bindings.add(new GuardBinding(this, binding.type, guard));
      }
    }
    if (metrics != null) {
      bindings.add(new GuardBinding(this, null, metrics.getRecorder()));
    }
    baseRule = priority == null ? this : source;
    singleRuleChain = new GuardChain(GuardChain.EMPTY, this);
    priorityResolver = priority == null ? createPriorityResolver(this) : null;
  }

  List<Guard> listGuards(GuardType type) {
    List<Guard> guards = new ArrayList<>(1);
    for (GuardBinding binding : bindings) {
      if (type.equals(binding.type)) {
        guards.add(binding.guard);
      }
    }
    return guards;
  }

  private static @Nullable PriorityResolver createPriorityResolver(ActiveRule version) {
    PrioritySpec priorities = version.rule.getPriorities();
    return priorities == null ? null : new PriorityResolver(version, priorities);
  }

  ActiveRule createPriorityVariant(Priority priority) {
    return new ActiveRule(this, metrics, priority);
  }

  /**
   * Returns this version with the same guard instances, and with metrics only if {@code isEnabled}.
   */
  public ActiveRule withMetrics(boolean isEnabled) {
    if (isEnabled == (metrics != null)) {
      return this;
    }
    RuleMetrics existingMetrics = state.getMetrics();
    return new ActiveRule(
        this,
        !isEnabled
            ? null
            : existingMetrics != null ? existingMetrics : new RuleMetrics(state.services.clock),
        null);
  }

  public TargetType getTarget() {
    return rule.selector.target;
  }

  boolean isConditional() {
    return rule.selector.when != null || rule.selector.unless != null;
  }

  boolean appliesTo(CallAttributes attributes) {
    RuleSelector selector = rule.selector;
    return (selector.when == null || attributes.meetsCondition(selector.when, this))
        && (selector.unless == null || !attributes.meetsCondition(selector.unless, this));
  }

  /**
   * Wakes the calls that wait for these guards, so that they retry under the version that replaced
   * this one.
   */
  public void wakeWaiters() {
    for (GuardBinding binding : bindings) {
      binding.guard.waitQueue.wakeAllHeads();
    }
  }
}
