package dev.weir.engine;

import dev.weir.engine.admission.PermitCleanupQueue;
import dev.weir.engine.admission.Rejection;
import dev.weir.engine.metrics.RuleMetricsSnapshot;
import dev.weir.engine.metrics.RuleSummaryLogger;
import dev.weir.engine.plan.ActiveRule;
import dev.weir.engine.plan.ActiveRuleSet;
import dev.weir.engine.plan.DiscoveryRules;
import dev.weir.engine.plan.GuardBinding;
import dev.weir.engine.plan.RuleServices;
import dev.weir.engine.plan.RuleState;
import dev.weir.guard.Guard;
import dev.weir.guard.ratelimit.distributed.RateLimitStore;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.Rule;
import dev.weir.rule.RuleSet;
import dev.weir.time.AgentScheduler;
import dev.weir.time.Clock;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Holds the active rules, and migrates their state from one version of the rules file to the next.
 */
public final class Engine {
  public final Clock clock;
  public final AgentScheduler scheduler;
  final RuleServices services;
  private final Map<Class<?>, Object> extensions = new ConcurrentHashMap<>();
  private volatile ActiveRuleSet rules =
      new ActiveRuleSet(RuleSet.EMPTY, new LinkedHashMap<>(), null);
  private volatile @Nullable DiscoveryRules discovery;

  public Engine(Clock clock, AgentScheduler scheduler) {
    this.clock = clock;
    this.scheduler = scheduler;
    services = new RuleServices(clock, scheduler);
    scheduler.scheduleWithFixedDelay(RuleSummaryLogger.TICK_INTERVAL_NANOS, services.summaryLogger);
    scheduler.scheduleWithFixedDelay(
        PermitCleanupQueue.CLEANUP_INTERVAL_NANOS, new PermitCleanupQueue());
  }

  /** Must be called before any rule with a shared limit is applied. */
  public void setRateLimitStore(RateLimitStore rateLimitStore) {
    services.store = rateLimitStore;
  }

  /**
   * Returns this engine's only instance of {@code type}, which {@code factory} creates on first
   * use. It holds the state of one protocol that outlives a reload.
   */
  public <T> T getExtension(Class<T> type, Function<Engine, T> factory) {
    Object extension = extensions.get(type);
    return type.cast(
        extension != null
            ? extension
            : extensions.computeIfAbsent(type, key -> factory.apply(this)));
  }

  public ActiveRuleSet getRules() {
    return rules;
  }

  public synchronized RuleSetDiff applyRules(RuleSet newRules) {
    RuleSetDiff diff = new RuleSetDiff();
    Map<String, ActiveRule> oldRulesByName = rules.rulesByName;
    Map<String, ActiveRule> newRulesByName = new LinkedHashMap<>();
    List<ActiveRule> retiredRules = new ArrayList<>();
    for (Rule rule : newRules.rules) {
      ActiveRule oldRule = oldRulesByName.get(rule.name);
      EnforcementMode mode = newRules.getEffectiveMode(rule);
      ActiveRule activeRule = oldRule;
      if (activeRule == null) {
        diff.added.add(rule.name);
        activeRule = new ActiveRule(rule, mode, new RuleState(rule.name, services));
      } else if (activeRule.mode != mode || !activeRule.rule.equals(rule)) {
        diff.changed.add(rule.name);
        activeRule = new ActiveRule(rule, mode, activeRule.state);
      }
      activeRule = activeRule.withMetrics(newRules.monitoring.admin != null);
      newRulesByName.put(rule.name, activeRule);
      for (GuardBinding binding : activeRule.bindings) {
        if (binding.rejectsLate()) {
          Rejection.countLateRejections(binding);
        }
      }
      if (oldRule != null && oldRule != activeRule) {
        retiredRules.add(oldRule);
      }
    }
    if (newRules.monitoring.isDiscoveryEnabled != (discovery != null)) {
      discovery = newRules.monitoring.isDiscoveryEnabled ? new DiscoveryRules(services) : null;
    }
    ActiveRuleSet activeRuleSet =
        new ActiveRuleSet(newRules, newRulesByName, newRules.isDiscovering() ? discovery : null);
    for (ActiveRule oldRule : oldRulesByName.values()) {
      if (!newRulesByName.containsKey(oldRule.state.name)) {
        diff.removed.add(oldRule.state.name);
        oldRule.state.currentRule = null;
        retiredRules.add(oldRule);
      }
    }
    for (ActiveRule rule : newRulesByName.values()) {
      rule.state.currentRule = rule;
    }
    rules = activeRuleSet;
    for (ActiveRule oldRule : retiredRules) {
      oldRule.wakeWaiters();
    }
    return diff;
  }

  /**
   * Returns a snapshot of each rule's metrics, ordered by name. Calls are counted only while the
   * file has an {@code admin}.
   */
  public List<RuleMetricsSnapshot> getMetricsSnapshots() {
    List<RuleMetricsSnapshot> snapshots = new ArrayList<>();
    for (ActiveRule rule : rules.rulesByName.values()) {
      if (rule.metrics != null) {
        List<Guard> guards = new ArrayList<>();
        for (GuardBinding binding : rule.bindings) {
          guards.add(binding.guard);
        }
        snapshots.add(
            new RuleMetricsSnapshot(rule.rule, rule.mode, guards, rule.state, rule.metrics));
      }
    }
    return snapshots;
  }

  /** Returns a rules file for the discovered traffic, or null while {@code discover} is off. */
  public @Nullable String generateDraft() {
    DiscoveryRules currentDiscovery = discovery;
    return currentDiscovery == null ? null : currentDiscovery.generateDraft();
  }

  /** Logs the pending rejection summaries now. */
  public void flushLog() {
    services.summaryLogger.flush();
  }
}
