package dev.weir.guard.circuitbreaker;

import dev.weir.guard.CallOutcome;
import dev.weir.guard.KeyState;
import dev.weir.guard.Permit;
import dev.weir.guard.circuitbreaker.CircuitBreaker.State;
import dev.weir.rule.text.TextFormat;
import org.jspecify.annotations.Nullable;

/**
 * The state of one circuit. Each transition starts a new generation, and a call's outcome counts
 * only in the generation that admitted it, so a slow call admitted before the circuit opened has no
 * effect afterwards.
 *
 * <p>{@link #tryAdmitIfClosed} and {@link #tryRecordSuccessLockFree} take no lock; the other
 * methods require this object's monitor.
 */
final class CircuitStateMachine extends KeyState {
  /** A state transition, which is reported to the listener after the lock is released. */
  static final class StateTransition {
    final State fromState;
    final State toState;
    final String action;
    final String reason;

    StateTransition(State fromState, State toState, String action, String reason) {
      this.fromState = fromState;
      this.toState = toState;
      this.action = action;
      this.reason = reason;
    }
  }

  /** Retains an open or half-open circuit in its table for longer than any closed one. */
  private static final long NOT_CLOSED_RETENTION_NANOS = 86_400_000_000_000L;

  private final SlidingWindowMetrics metrics = new SlidingWindowMetrics();

  /** Increases with each transition, and is even exactly when the circuit is closed. */
  private volatile long generation;

  private volatile long retainUntilNanos;
  private State state = State.CLOSED;

  /** When it opened, or when its latest probe started. */
  private long sinceNanos;

  /** When it was last closed. */
  private long closedUntilNanos;

  /**
   * Probe rounds that failed or hung since the circuit was last closed. Each doubles the open
   * duration.
   */
  private int failedProbeRounds;

  private int probeRound;
  private int inFlightProbeCount;
  private int successfulProbeCount;

  boolean tryAdmitIfClosed(Permit permit) {
    long currentGeneration = generation;
    permit.admissionStamp = currentGeneration;
    return (currentGeneration & 1) == 0;
  }

  /** Records a success if it cannot cause a transition, and returns whether it did. */
  boolean tryRecordSuccessLockFree(Permit permit, long coarseNowNanos) {
    return permit.admissionStamp == generation
        && metrics.tryRecordSuccessLockFree(permit, coarseNowNanos);
  }

  @Nullable StateTransition transitionToHalfOpenIfDue(CircuitBreakerSpec spec, long now) {
    if (state != State.OPEN || now - sinceNanos < getOpenDurationNanos(spec)) {
      return null;
    }
    inFlightProbeCount = 0;
    successfulProbeCount = 0;
    return transitionTo(
        State.HALF_OPEN,
        "half-open",
        "letting " + TextFormat.formatCount(spec.probeCount, "probe") + " through",
        now);
  }

  boolean tryAdmitProbe(CircuitBreakerSpec spec, Permit permit, long now) {
    if (state == State.OPEN) {
      permit.retryAfterNanos = sinceNanos + getOpenDurationNanos(spec) - now;
      return false;
    }
    // Allow at least one probe, in case a reload has lowered spec.probes below
    // successfulProbeCount.
    if (inFlightProbeCount >= Math.max(1, spec.probeCount - successfulProbeCount)) {
      if (now - sinceNanos < Math.max(getOpenDurationNanos(spec), spec.thresholds.slowCallNanos)) {
        permit.retryAfterNanos = 0;
        return false;
      }
      // The probes are hung. Free their slots; their outcomes still count if they complete.
      failedProbeRounds++;
      probeRound++;
      inFlightProbeCount = 0;
    }
    inFlightProbeCount++;
    sinceNanos = now;
    permit.guardData = probeRound;
    return true;
  }

  @Nullable StateTransition recordOutcome(
      CircuitBreakerSpec spec, Permit permit, CallOutcome outcome, boolean slow, long now) {
    if (permit.admissionStamp != generation) {
      return null;
    }
    if (state == State.HALF_OPEN && permit.guardData == probeRound) {
      inFlightProbeCount--;
    }
    if (outcome == CallOutcome.UNKNOWN) {
      return null;
    }
    boolean failed = outcome == CallOutcome.FAILURE;
    if (state == State.CLOSED) {
      retainUntil(now + spec.thresholds.windowNanos);
      String reason = metrics.recordCall(spec.thresholds, failed, slow, now);
      return reason == null ? null : transitionToOpen(spec, "opened", reason, now);
    }
    if (failed || slow) {
      failedProbeRounds++;
      return transitionToOpen(
          spec, "opened again", failed ? "a probe failed" : "a probe was slow", now);
    }
    if (++successfulProbeCount < spec.probeCount) {
      return null;
    }
    failedProbeRounds = 0;
    metrics.clear();
    return transitionTo(
        State.CLOSED,
        "closed",
        TextFormat.formatCount(successfulProbeCount, "probe") + " succeeded",
        now);
  }

  private StateTransition transitionToOpen(
      CircuitBreakerSpec spec, String action, String reason, long now) {
    return transitionTo(
        State.OPEN,
        action,
        reason + "; probing in " + TextFormat.formatDuration(getOpenDurationNanos(spec)),
        now);
  }

  private StateTransition transitionTo(State nextState, String action, String reason, long now) {
    retainUntil(nextState == State.CLOSED ? now : now + NOT_CLOSED_RETENTION_NANOS);
    State fromState = state;
    if (fromState == State.CLOSED) {
      closedUntilNanos = now;
    }
    state = nextState;
    sinceNanos = now;

    long nextEvenGeneration = (generation | 1) + 1;
    generation = nextState == State.CLOSED ? nextEvenGeneration : nextEvenGeneration + 1;
    return new StateTransition(fromState, nextState, action, reason);
  }

  /** Computed on each call, so that a reload that shortens it applies to an open circuit. */
  private long getOpenDurationNanos(CircuitBreakerSpec spec) {
    boolean overflows = failedProbeRounds >= Long.numberOfLeadingZeros(spec.openForNanos) - 1;
    return overflows
        ? spec.maxOpenForNanos
        : Math.min(spec.maxOpenForNanos, spec.openForNanos << failedProbeRounds);
  }

  synchronized void addToCounts(CircuitStateCounts counts, long now) {
    counts.incrementCount(state);
    if (state != State.CLOSED
        && now - closedUntilNanos >= CircuitStateCounts.PROLONGED_OPEN_NANOS) {
      counts.prolongedOpenCount++;
    }
  }

  void retainUntil(long untilNanos) {
    retainUntilNanos = untilNanos;
  }

  @Override
  public long getRetainUntilNanos(long now) {
    return retainUntilNanos;
  }
}
