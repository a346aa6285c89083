package dev.weir.guard.circuitbreaker;

import dev.weir.guard.CallOutcome;
import dev.weir.guard.Gauge;
import dev.weir.guard.Guard;
import dev.weir.guard.KeyTable;
import dev.weir.guard.KeyTable.Shard;
import dev.weir.guard.Permit;
import dev.weir.guard.WaitQueue;
import dev.weir.guard.circuitbreaker.CircuitBreakerSpec.ForcedState;
import dev.weir.rule.QueueSpec;
import dev.weir.rule.text.TextFormat;
import dev.weir.time.Clock;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@code breaker}: a circuit for all calls, or one for each key. */
public final class CircuitBreaker extends Guard {
  /** The state of a circuit. */
  public enum State {
    CLOSED,
    OPEN,
    HALF_OPEN
  }

  /**
   * Notified of each state transition, on the thread of the call that caused it, with no lock held.
   */
  public interface Listener {
    void onStateChange(State before, State after, String description, Permit cause);
  }

  private final CircuitBreakerSpec spec;
  private final Clock clock;
  final Listener listener;
  private final CircuitStateMachine defaultCircuit;
  private final @Nullable KeyTable<CircuitStateMachine> circuitsByKey;

  /**
   * Whether {@code slow-call} is unset, so that a success can be counted without reading the clock.
   */
  private final boolean ignoresLatency;

  /**
   * The only circuit if the breaker ignores latency, has no keys and is not forced; otherwise null.
   */
  private final @Nullable CircuitStateMachine fastPathCircuit;

  public CircuitBreaker(
      CircuitBreakerSpec spec, Clock clock, Listener listener, @Nullable CircuitBreaker previous) {
    super(spec.partition, QueueSpec.NONE, new WaitQueue());
    this.spec = spec;
    this.clock = clock;
    this.listener = listener;
    ignoresLatency = spec.thresholds.slowCallNanos == 0;
    if (previous != null && previous.hasSamePartitionKeys(partition)) {
      defaultCircuit = previous.defaultCircuit;
      circuitsByKey = previous.circuitsByKey;
    } else {
      defaultCircuit = new CircuitStateMachine();
      circuitsByKey = partition.isKeyed() ? new KeyTable<>(partition.maxKeys) : null;
    }
    fastPathCircuit =
        ignoresLatency && circuitsByKey == null && spec.forcedState == ForcedState.NONE
            ? defaultCircuit
            : null;
  }

  @Override
  public boolean tryAcquire(Permit permit) {
    return (fastPathCircuit != null && fastPathCircuit.tryAdmitIfClosed(permit))
        || tryAcquireSlowPath(permit);
  }

  private boolean tryAcquireSlowPath(Permit permit) {
    if (spec.forcedState != ForcedState.NONE) {
      permit.retryAfterNanos = 0;
      return spec.forcedState == ForcedState.CLOSED;
    }
    CircuitStateMachine circuit =
        circuitsByKey == null
            ? defaultCircuit
            : getOrCreateCircuit(circuitsByKey.getShard(permit.key), permit);
    if (!ignoresLatency) {
      permit.startNanos = clock.getNanos();
    }
    return circuit.tryAdmitIfClosed(permit) || tryAdmitProbe(circuit, permit);
  }

  private CircuitStateMachine getOrCreateCircuit(Shard<CircuitStateMachine> shard, Permit permit) {
    synchronized (shard) {
      CircuitStateMachine circuit = shard.get(permit.key);
      if (circuit == null) {
        circuit = new CircuitStateMachine();
        circuit.key = permit.key;
        long now = clock.getNanos();
        circuit.retainUntil(now);
        shard.add(circuit, partition.maxKeys, now);
      }
      permit.keyState = circuit;
      return circuit;
    }
  }

  private boolean tryAdmitProbe(CircuitStateMachine circuit, Permit permit) {
    boolean admitted;
    CircuitStateMachine.StateTransition transition;
    synchronized (circuit) {
      long now = clock.getNanos();
      transition = circuit.transitionToHalfOpenIfDue(spec, now);
      admitted = circuit.tryAdmitIfClosed(permit) || circuit.tryAdmitProbe(spec, permit, now);
    }
    notifyListener(transition, permit);
    return admitted;
  }

  @Override
  public void refundPermit(Permit permit) {
    recordOutcome(permit, CallOutcome.UNKNOWN);
  }

  @Override
  public boolean requiresOutcome() {
    return true;
  }

  @Override
  public void recordOutcome(Permit permit, CallOutcome outcome) {
    if (fastPathCircuit == null
        || outcome != CallOutcome.SUCCESS
        || !fastPathCircuit.tryRecordSuccessLockFree(permit, clock.getCoarseNanos())) {
      recordSlowPath(permit, outcome);
    }
  }

  private void recordSlowPath(Permit permit, CallOutcome outcome) {
    if (spec.forcedState != ForcedState.NONE) {
      return;
    }
    CircuitStateMachine circuit =
        circuitsByKey == null || permit.keyState == null
            ? defaultCircuit
            : (CircuitStateMachine) permit.keyState;
    boolean healthy = outcome == CallOutcome.SUCCESS || outcome == CallOutcome.DECLINED;
    if (!(healthy
        && ignoresLatency
        && circuit.tryRecordSuccessLockFree(permit, clock.getCoarseNanos()))) {
      recordUnderLock(circuit, permit, outcome);
    }
  }

  private void recordUnderLock(CircuitStateMachine circuit, Permit permit, CallOutcome outcome) {
    CircuitStateMachine.StateTransition transition;
    synchronized (circuit) {
      long now = clock.getNanos();
      boolean slow = !ignoresLatency && now - permit.startNanos > spec.thresholds.slowCallNanos;
      transition = circuit.recordOutcome(spec, permit, outcome, slow, now);
    }
    notifyListener(transition, permit);
  }

  private void notifyListener(
      CircuitStateMachine.@Nullable StateTransition transition, Permit permit) {
    if (transition != null) {
      listener.onStateChange(
          transition.fromState,
          transition.toState,
          "breaker " + transition.action + describeScope(permit) + ": " + transition.reason,
          permit);
    }
  }

  @Override
  public boolean readsTraceId() {
    return true;
  }

  @Override
  public boolean rejectsAllCalls(@Nullable Permit permit) {
    return spec.forcedState == ForcedState.OPEN;
  }

  @Override
  public void collectGauges(Map<Gauge, Integer> values) {
    CircuitStateCounts counts = getStateCounts();
    values.put(CircuitBreakerGauges.CLOSED, counts.closedCount);
    values.put(CircuitBreakerGauges.OPEN, counts.openCount);
    values.put(CircuitBreakerGauges.HALF_OPEN, counts.halfOpenCount);
  }

  /** A forced breaker counts as one circuit, regardless of its keys. */
  CircuitStateCounts getStateCounts() {
    CircuitStateCounts counts = new CircuitStateCounts();
    long now = clock.getNanos();
    if (spec.forcedState != ForcedState.NONE) {
      counts.incrementCount(spec.forcedState == ForcedState.OPEN ? State.OPEN : State.CLOSED);
    } else if (circuitsByKey == null) {
      defaultCircuit.addToCounts(counts, now);
    } else {
      for (CircuitStateMachine circuit : circuitsByKey.copyStates()) {
        circuit.addToCounts(counts, now);
      }
    }
    return counts;
  }

  @Override
  public String describeRejection(Permit permit) {
    if (spec.forcedState == ForcedState.OPEN) {
      return "breaker forced open";
    }
    return permit.retryAfterNanos == 0
        ? "breaker half-open"
            + describeScope(permit)
            + ", waiting on "
            + TextFormat.formatCount(spec.probeCount, "probe")
        : "breaker open"
            + describeScope(permit)
            + ", probing in "
            + TextFormat.formatApproximateDuration(permit.retryAfterNanos);
  }
}
