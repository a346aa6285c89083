package dev.weir.engine.plan;

import dev.weir.engine.metrics.RuleActivity;
import dev.weir.engine.metrics.RuleMetrics;
import dev.weir.guard.Guard;
import dev.weir.guard.GuardContext;
import dev.weir.guard.GuardType;
import dev.weir.guard.retry.RetryBudget;
import dev.weir.rule.EnforcementMode;
import dev.weir.time.AgentScheduler;
import dev.weir.time.Clock;
import dev.weir.time.CpuContentionGauge;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The state that belongs to a rule's name, shared by all versions of the rule. */
public final class RuleState extends RuleActivity implements GuardContext {
  public final RuleServices services;

  /** The only guard of a hidden rule of {@link DiscoveryRules}. Null for any other rule. */
  @Nullable Guard discoveryGuard;

  /** Null once the rule is removed. */
  public volatile @Nullable ActiveRule currentRule;

  private @Nullable RetryBudget retryBudget;

  public RuleState(String name, RuleServices services) {
    super(name, services.summaryLogger);
    this.services = services;
  }

  /** Returns the metrics of the current version. */
  @Nullable RuleMetrics getMetrics() {
    ActiveRule rule = currentRule;
    return rule == null ? null : rule.metrics;
  }

  public synchronized RetryBudget getRetryBudget() {
    if (retryBudget == null) {
      retryBudget = new RetryBudget();
    }
    return retryBudget;
  }

  @Override
  public String getRuleName() {
    return name;
  }

  @Override
  public EnforcementMode getCurrentMode() {
    ActiveRule rule = currentRule;
    return rule == null ? EnforcementMode.OFF : rule.mode;
  }

  @Override
  public List<Guard> listCurrentGuards(GuardType type) {
    ActiveRule rule = currentRule;
    return rule == null ? Collections.emptyList() : rule.listGuards(type);
  }

  @Override
  public Clock getClock() {
    return services.clock;
  }

  @Override
  public AgentScheduler getScheduler() {
    return services.scheduler;
  }

  @Override
  public CpuContentionGauge getCpuGauge() {
    return services.getCpuGauge();
  }

  @Override
  public <T> T getStore(Class<T> storeClass) {
    return storeClass.cast(Objects.requireNonNull(services.store));
  }
}
