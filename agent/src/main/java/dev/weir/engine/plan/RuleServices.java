package dev.weir.engine.plan;

import dev.weir.engine.metrics.RuleSummaryLogger;
import dev.weir.guard.ratelimit.distributed.RateLimitStore;
import dev.weir.time.AgentScheduler;
import dev.weir.time.Clock;
import dev.weir.time.CpuContentionGauge;
import dev.weir.time.SpinCpuContentionGauge;
import org.jspecify.annotations.Nullable;

/** The services that all the rules of one engine share. */
public final class RuleServices {
  public final Clock clock;
  public final AgentScheduler scheduler;
  public final RuleSummaryLogger summaryLogger;

  /** Must be set before any rule with a shared limit is applied. */
  public volatile @Nullable RateLimitStore store;

  private @Nullable CpuContentionGauge cpuGauge;

  public RuleServices(Clock clock, AgentScheduler scheduler) {
    this.clock = clock;
    this.scheduler = scheduler;
    summaryLogger = new RuleSummaryLogger(clock, scheduler.workerExecutor);
  }

  /** Returns the gauge, which is created when the first rule that needs it is applied. */
  public CpuContentionGauge getCpuGauge() {
    if (cpuGauge == null) {
      cpuGauge = new SpinCpuContentionGauge(clock, scheduler);
    }
    return cpuGauge;
  }

  /** Replaces the gauge for the rules that are applied afterwards. */
  public void setCpuGauge(CpuContentionGauge gauge) {
    cpuGauge = gauge;
  }
}
