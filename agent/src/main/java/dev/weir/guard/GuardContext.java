package dev.weir.guard;

import dev.weir.rule.EnforcementMode;
import dev.weir.time.AgentScheduler;
import dev.weir.time.Clock;
import dev.weir.time.CpuContentionGauge;
import java.util.List;
import java.util.function.BooleanSupplier;

/** What the engine provides to the guards of one rule. All versions of the rule share it. */
public interface GuardContext {
  String getRuleName();

  /** Returns the effective mode of the rule's current version, or {@code OFF} if it was removed. */
  EnforcementMode getCurrentMode();

  /** Returns the guards of {@code type} in the rule's current version. */
  List<Guard> listCurrentGuards(GuardType type);

  Clock getClock();

  AgentScheduler getScheduler();

  /** Returns the gauge that all rules share, which the first call creates. */
  CpuContentionGauge getCpuGauge();

  /** Returns the store of {@linkplain Guard#isShared shared} guards, as a {@code storeClass}. */
  <T> T getStore(Class<T> storeClass);

  /**
   * Runs {@code report} with each of the rule's log summaries, on a background thread, until it
   * returns false. Has no effect if {@code report} is already scheduled.
   */
  void scheduleReport(BooleanSupplier report);
}
