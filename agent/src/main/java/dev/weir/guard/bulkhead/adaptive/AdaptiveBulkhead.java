package dev.weir.guard.bulkhead.adaptive;

import dev.weir.guard.CallOutcome;
import dev.weir.guard.Guard;
import dev.weir.guard.Permit;
import dev.weir.guard.WaitQueue;
import dev.weir.guard.bulkhead.AdaptiveConcurrencySpec;
import dev.weir.guard.bulkhead.Bulkhead;
import dev.weir.guard.bulkhead.ConcurrencySpec;
import dev.weir.rule.Priority;
import dev.weir.time.Clock;
import dev.weir.time.CpuContentionGauge;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A {@code concurrency = auto} guard for the calls of one priority. The guards for a rule's other
 * priorities share its in-flight count and its {@link AdaptiveLimit}.
 */
public final class AdaptiveBulkhead extends Bulkhead {
  /** Each priority reserves {@code ceiling / RESERVE_DIVISOR} permits for each higher priority. */
  private static final int RESERVE_DIVISOR = 10;

  private final ConcurrencySpec spec;
  private final AdaptiveConcurrencySpec adaptiveSpec;
  private final boolean observing;
  private final Clock clock;
  private final Priority priority;
  private final int ceiling;
  private final AdaptiveLimit adaptiveLimit;
  private final RejectionRateTracker rejectionTracker;

  private AdaptiveBulkhead(
      ConcurrencySpec spec,
      boolean observing,
      Clock clock,
      Priority priority,
      AdaptiveLimit adaptiveLimit,
      @Nullable Bulkhead previous) {
    super(spec, previous);
    this.spec = spec;
    this.observing = observing;
    this.clock = clock;
    this.priority = priority;
    adaptiveSpec = Objects.requireNonNull(spec.adaptive);
    int higherPriorityCount =
        (priority == Priority.SHED_FIRST ? 1 : 0)
            + (priority != Priority.SHED_LAST && !adaptiveSpec.priorities.shedLast.isEmpty()
                ? 1
                : 0);
    ceiling =
        adaptiveSpec.ceiling == ConcurrencySpec.UNLIMITED
            ? adaptiveSpec.ceiling
            : Math.max(
                adaptiveSpec.floor,
                adaptiveSpec.ceiling
                    - higherPriorityCount * Math.max(1, adaptiveSpec.ceiling / RESERVE_DIVISOR));
    this.adaptiveLimit = adaptiveLimit;
    rejectionTracker = adaptiveLimit.getRejectionTracker(priority);
  }

  /** Creates the guard for calls of normal priority. */
  public static Bulkhead of(
      ConcurrencySpec spec,
      boolean observing,
      Clock clock,
      CpuContentionGauge cpuGauge,
      @Nullable Bulkhead previous) {
    AdaptiveLimit adaptiveLimit =
        previous instanceof AdaptiveBulkhead
            ? ((AdaptiveBulkhead) previous).adaptiveLimit
            : new AdaptiveLimit(cpuGauge);
    return new AdaptiveBulkhead(spec, observing, clock, Priority.NORMAL, adaptiveLimit, previous);
  }

  @Override
  public Guard forPriority(Priority callPriority) {
    return new AdaptiveBulkhead(spec, observing, clock, callPriority, adaptiveLimit, this);
  }

  @Override
  public int getLimit() {
    // Without this update, a rule that no longer receives calls would report a stale limit.
    updateLimitIfDue(clock.getCoarseNanos());
    long computedLimit = Math.max(adaptiveSpec.floor, adaptiveLimit.getLimit(priority));
    return (int) Math.min(ceiling, computedLimit + adaptiveLimit.longRunningCalls.getCount());
  }

  @Override
  public boolean tryAcquire(Permit permit) {
    int inFlightCount = semaphore.tryAcquireBelow(getLimit());
    if (inFlightCount == 0) {
      permit.guardData = semaphore.getAcquiredCount();
      permit.retryAfterNanos = 0;
      if (permit.queuedAtNanos == 0) {
        recordRejection();
      }
      return false;
    }
    try {
      startSample(permit, inFlightCount);
    } catch (Throwable e) {
      semaphore.release(permit.stripe);
      throw e;
    }
    return true;
  }

  /** The call is not sampled: it would not have been admitted at this limit. */
  @Override
  public void forceAcquire(Permit permit) {
    permit.admissionStamp = adaptiveLimit.longRunningCalls.getCurrentEpoch();
    permit.guardData = LatencySampler.NOT_SAMPLED;
    semaphore.forceAcquire();
  }

  private void startSample(Permit permit, int inFlightCount) {
    permit.admissionStamp = adaptiveLimit.longRunningCalls.getCurrentEpoch();
    permit.guardData = LatencySampler.NOT_SAMPLED;
    if (adaptiveLimit.sampler.shouldSample(rejectionTracker.recordAdmission())) {
      permit.startNanos = clock.getNanos();
      permit.outcome = CallOutcome.UNKNOWN;
      permit.guardData =
          adaptiveLimit.sampler.startSample(
              permit.startNanos, inFlightCount, adaptiveLimit.longRunningCalls.getCount());
    }
  }

  private void recordRejection() {
    rejectionTracker.recordRejection();
    updateLimitIfDue(clock.getNanos());
  }

  private void updateLimitIfDue(long now) {
    if (adaptiveLimit.isUpdateDue(now)
        && adaptiveLimit.tryUpdate(clock.getNanos(), adaptiveSpec, observing, semaphore)) {
      waitQueue.wakeUnkeyedQueues();
    }
  }

  @Override
  public boolean requiresOutcome() {
    return true;
  }

  @Override
  public boolean samplesLatency() {
    return true;
  }

  @Override
  public void recordOutcome(Permit permit, CallOutcome outcome) {
    if (permit.guardData != LatencySampler.NOT_SAMPLED) {
      permit.outcome = outcome;
    }
  }

  /**
   * Measures the latency here, because a connection's outcome is recorded long before its release.
   */
  @Override
  public void onReleased(Permit permit) {
    adaptiveLimit.longRunningCalls.onCallEnded(permit.admissionStamp);
    super.onReleased(permit);
    if (permit.guardData == LatencySampler.NOT_SAMPLED) {
      return;
    }
    long now = clock.getNanos();
    long latencyNanos = now - permit.startNanos;
    // A slow failure may be caused by overload, so it is sampled. A fast one did not do the work.
    if (permit.outcome == CallOutcome.SUCCESS
        || (permit.outcome != CallOutcome.UNKNOWN && adaptiveLimit.isSlow(latencyNanos))) {
      adaptiveLimit.sampler.completeSample(permit.guardData, permit.startNanos, latencyNanos);
    } else {
      adaptiveLimit.sampler.discardSample(permit.guardData, permit.startNanos);
    }
    updateLimitIfDue(now);
  }

  @Override
  public long getQueueKey(Permit permit) {
    return WaitQueue.getUnkeyedQueueKey(priority);
  }

  @Override
  public boolean estimateWait(Permit permit, int callCount) {
    // A call that is enqueued behind others has not called tryAcquire, so count its rejection here.
    if (callCount > 1) {
      recordRejection();
    }
    permit.guardData = semaphore.getAcquiredCount();
    permit.retryAfterNanos = 0;
    return true;
  }

  @Override
  public String describeRejection(Permit permit) {
    String prioritySuffix =
        priority == Priority.NORMAL
            ? ""
            : " for shed-" + (priority == Priority.SHED_FIRST ? "first" : "last") + " calls";
    return "concurrency: "
        + permit.guardData
        + " running, and auto allows no more for now"
        + prioritySuffix;
  }
}
