package dev.weir.simulation;

import dev.weir.guard.CallOutcome;
import dev.weir.guard.Guard;
import dev.weir.guard.Permit;
import dev.weir.guard.bulkhead.AdaptiveConcurrencySpec;
import dev.weir.guard.bulkhead.Bulkhead;
import dev.weir.guard.bulkhead.ConcurrencySpec;
import dev.weir.guard.bulkhead.adaptive.AdaptiveBulkhead;
import dev.weir.rule.Priority;
import dev.weir.rule.QueueSpec;
import dev.weir.rule.match.CallMatcher;
import dev.weir.time.Clock;
import dev.weir.time.CpuContentionGauge;

/** Decides which calls a simulated server admits. */
public interface AdmissionPolicy {
  /** Creates a policy for one run. */
  interface Factory {
    AdmissionPolicy createPolicy(Clock clock, CpuContentionGauge cpuGauge);
  }

  /** Returns the callback to run when the call ends, or null to reject the call. */
  Runnable tryAdmit(boolean isHighPriority);

  /**
   * Creates {@code concurrency = auto} with its defaults. High-priority calls are {@code
   * shed-last}.
   */
  static AdmissionPolicy createAdaptive(Clock clock, CpuContentionGauge cpuGauge) {
    var adaptiveSpec =
        new AdaptiveConcurrencySpec(
            AdaptiveConcurrencySpec.DEFAULT_FLOOR,
            ConcurrencySpec.UNLIMITED,
            CallMatcher.NONE,
            CallMatcher.NONE);
    Bulkhead normalGuard =
        AdaptiveBulkhead.of(
            new ConcurrencySpec(adaptiveSpec, QueueSpec.NONE), false, clock, cpuGauge, null);
    Guard shedLastGuard = normalGuard.forPriority(Priority.SHED_LAST);
    return isHighPriority -> {
      Guard guard = isHighPriority ? shedLastGuard : normalGuard;
      Permit permit = new Permit(0);
      if (!guard.tryAcquire(permit)) {
        return null;
      }
      return () -> {
        guard.recordOutcome(permit, CallOutcome.SUCCESS);
        guard.release(permit);
      };
    };
  }
}
