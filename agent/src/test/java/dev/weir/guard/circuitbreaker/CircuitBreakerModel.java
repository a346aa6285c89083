package dev.weir.guard.circuitbreaker;

import dev.weir.guard.CallOutcome;
import dev.weir.guard.circuitbreaker.CircuitBreaker.State;
import java.util.ArrayList;
import java.util.List;

/**
 * A reference model of a circuit breaker, based on lists of calls. Its window advances in tenths.
 */
final class CircuitBreakerModel {
  static final class AdmittedCall {
    private final long startNanos;

    private AdmittedCall(long startNanos) {
      this.startNanos = startNanos;
    }
  }

  private record CompletedCall(long atNanos, boolean failed, boolean slow) {}

  final List<State> transitions = new ArrayList<>();

  private final CircuitBreakerSpec spec;
  private final List<AdmittedCall> admittedInThisState = new ArrayList<>();
  private final List<AdmittedCall> inFlightProbes = new ArrayList<>();
  private final List<CompletedCall> completedCalls = new ArrayList<>();
  private final List<Long> consecutiveFailureTimes = new ArrayList<>();
  private State state = State.CLOSED;
  private long openDurationNanos;
  private long sinceNanos;
  private int successfulProbeCount;

  CircuitBreakerModel(CircuitBreakerSpec spec) {
    this.spec = spec;
    openDurationNanos = spec.openForNanos;
  }

  /** Returns null if the call is rejected. */
  AdmittedCall tryAdmit(long now) {
    if (state == State.OPEN) {
      if (now < sinceNanos + openDurationNanos) {
        return null;
      }
      transitionTo(State.HALF_OPEN, now);
    }
    AdmittedCall admittedCall = new AdmittedCall(now);
    if (state == State.HALF_OPEN) {
      if (inFlightProbes.size() + successfulProbeCount >= spec.probeCount
          && !inFlightProbes.isEmpty()) {
        if (now < sinceNanos + Math.max(openDurationNanos, spec.thresholds.slowCallNanos)) {
          return null;
        }
        inFlightProbes.clear();
        doubleOpenDuration();
      }
      inFlightProbes.add(admittedCall);
      sinceNanos = now;
    }
    admittedInThisState.add(admittedCall);
    return admittedCall;
  }

  void recordOutcome(AdmittedCall admittedCall, CallOutcome outcome, long now) {
    inFlightProbes.remove(admittedCall);
    if (!admittedInThisState.remove(admittedCall) || outcome == CallOutcome.UNKNOWN) {
      return;
    }
    boolean failed = outcome == CallOutcome.FAILURE;
    boolean slow =
        spec.thresholds.slowCallNanos > 0
            && now - admittedCall.startNanos > spec.thresholds.slowCallNanos;
    if (state == State.CLOSED) {
      completedCalls.add(new CompletedCall(now, failed, slow));
      if (failed) {
        consecutiveFailureTimes.add(now);
      } else {
        consecutiveFailureTimes.clear();
      }
      if (reachesConsecutiveFailures(now) || reachesWindowThreshold(now)) {
        transitionTo(State.OPEN, now);
      }
    } else if (failed || slow) {
      doubleOpenDuration();
      transitionTo(State.OPEN, now);
    } else if (++successfulProbeCount == spec.probeCount) {
      openDurationNanos = spec.openForNanos;
      transitionTo(State.CLOSED, now);
    }
  }

  private boolean reachesConsecutiveFailures(long now) {
    return spec.thresholds.consecutiveFailures > 0
        && consecutiveFailureTimes.size() >= spec.thresholds.consecutiveFailures
        && now - consecutiveFailureTimes.get(0) >= spec.thresholds.consecutiveSpanNanos;
  }

  private boolean reachesWindowThreshold(long now) {
    long slotNanos = spec.thresholds.windowNanos / 10;
    completedCalls.removeIf(call -> now / slotNanos - call.atNanos / slotNanos >= 10);
    return completedCalls.size() >= spec.thresholds.minCalls
        && (reachesRate(
                completedCalls.stream().filter(CompletedCall::failed).count(),
                spec.thresholds.failureRate)
            || reachesRate(
                completedCalls.stream().filter(CompletedCall::slow).count(),
                spec.thresholds.slowCallRate));
  }

  private boolean reachesRate(long callCount, double thresholdRate) {
    return 100 * callCount >= Math.round(100 * thresholdRate) * completedCalls.size();
  }

  private void doubleOpenDuration() {
    openDurationNanos = Math.min(spec.maxOpenForNanos, 2 * openDurationNanos);
  }

  private void transitionTo(State nextState, long now) {
    state = nextState;
    sinceNanos = now;
    successfulProbeCount = 0;
    admittedInThisState.clear();
    inFlightProbes.clear();
    completedCalls.clear();
    consecutiveFailureTimes.clear();
    transitions.add(nextState);
  }
}
