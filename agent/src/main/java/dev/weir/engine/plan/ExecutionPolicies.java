package dev.weir.engine.plan;

import dev.weir.engine.metrics.PolicyEvent;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.ExecutionPolicySpec;
import dev.weir.rule.FaultInjectionSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Selects which of a chain's rules supplies its timeout, deadline, retry, fallback and injected
 * fault.
 */
public final class ExecutionPolicies {
  public static final ExecutionPolicies NONE = new ExecutionPolicies(new ActiveRule[0]);

  private static final long NANOS_PER_MILLI = 1_000_000L;

  /** The rule with the shortest timeout. */
  public @Nullable ActiveRule timeoutRule;

  public boolean sendsDeadline;
  public boolean isReadOnly;

  /** The enforced and observed rules that have a {@code deadline}. Do not modify it. */
  public final List<ActiveRule> deadlineRules = new ArrayList<>(0);

  private final List<ActiveRule> retryRules = new ArrayList<>(0);
  private final List<ActiveRule> fallbackRules = new ArrayList<>(0);
  private final List<ActiveRule> faultRules = new ArrayList<>(0);

  static ExecutionPolicies of(ActiveRule[] rules) {
    for (ActiveRule rule : rules) {
      ExecutionPolicySpec policySpec = rule.rule.executionPolicy;
      if (rule.mode == EnforcementMode.ENFORCE
          ? !policySpec.isEmpty()
          : policySpec.deadlineNanos > 0) {
        return new ExecutionPolicies(rules);
      }
    }
    return NONE;
  }

  private ExecutionPolicies(ActiveRule[] rules) {
    for (ActiveRule rule : rules) {
      if (rule.rule.executionPolicy.deadlineNanos > 0) {
        deadlineRules.add(rule);
      }
      if (rule.mode == EnforcementMode.ENFORCE) {
        addRule(rule, rule.rule.executionPolicy);
      }
    }
  }

  private void addRule(ActiveRule rule, ExecutionPolicySpec policySpec) {
    if (policySpec.timeoutNanos > 0
        && (timeoutRule == null
            || policySpec.timeoutNanos < timeoutRule.rule.executionPolicy.timeoutNanos)) {
      timeoutRule = rule;
    }
    sendsDeadline |= policySpec.sendsDeadline;
    isReadOnly |= policySpec.isReadOnly;
    if (policySpec.retry != null) {
      retryRules.add(rule);
    }
    if (policySpec.fallback != null) {
      fallbackRules.add(rule);
    }
    if (policySpec.faultInjection != null) {
      faultRules.add(rule);
    }
  }

  public boolean hasDeadline() {
    return !deadlineRules.isEmpty();
  }

  public @Nullable ActiveRule findRetryRule(CallAttributes attributes) {
    return findHighestSpecificity(retryRules, attributes);
  }

  public @Nullable ActiveRule findFallbackRule(CallAttributes attributes) {
    return findHighestSpecificity(fallbackRules, attributes);
  }

  /** A chain's rules are sorted by name, so the first name wins a tie. */
  private static @Nullable ActiveRule findHighestSpecificity(
      List<ActiveRule> rules, CallAttributes attributes) {
    ActiveRule bestRule = null;
    for (int i = 0; i < rules.size(); i++) {
      ActiveRule rule = rules.get(i);
      if (bestRule == null
          || attributes.getSpecificity(rule) > attributes.getSpecificity(bestRule)) {
        bestRule = rule;
      }
    }
    return bestRule;
  }

  /** Randomly selects the rule, if any, that injects a fault into this attempt. */
  public @Nullable ActiveRule sampleFaultRule() {
    for (int i = 0; i < faultRules.size(); i++) {
      ActiveRule rule = faultRules.get(i);
      FaultInjectionSpec faultSpec = rule.rule.executionPolicy.faultInjection;
      RuleServices services = rule.state.services;
      long utcMillis =
          (services.clock.getNanos() + services.clock.getUtcOffsetNanos()) / NANOS_PER_MILLI;
      if (faultSpec != null
          && utcMillis < faultSpec.untilEpochMillis
          && ThreadLocalRandom.current().nextDouble() < faultSpec.probability) {
        rule.state.countEvent(PolicyEvent.FAULT);
        return rule;
      }
    }
    return null;
  }
}
