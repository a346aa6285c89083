package dev.weir.engine.plan;

import dev.weir.guard.CallOutcome;
import dev.weir.guard.Guard;
import dev.weir.guard.GuardType;
import dev.weir.guard.KeyHash;
import dev.weir.guard.Permit;
import dev.weir.rule.AttributeKey;
import dev.weir.rule.EnforcementMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A guard, with the rule that it belongs to. */
public final class GuardBinding implements Comparable<GuardBinding> {
  public final ActiveRule rule;

  /**
   * Null if the guard only records metrics, and so classifies outcomes from the caller's
   * perspective.
   */
  public final @Nullable GuardType type;

  public final Guard guard;
  private final int rank;
  public final boolean isKeyed;
  final boolean isObserved;
  private final boolean isShared;

  /** Whether calls may queue here. Never while only observing. */
  public final boolean allowsWaiting;

  /**
   * Whether the key is a dependency's address, and so may be displayed. Any other key may be
   * personal or secret.
   */
  private final boolean isKeyDisplayable;

  private final boolean learnsLatency;

  public GuardBinding(ActiveRule rule, @Nullable GuardType type, Guard guard) {
    this.rule = rule;
    this.type = type;
    this.guard = guard;
    List<AttributeKey> keys = guard.partition.keys;
    isKeyed = !keys.isEmpty();
    learnsLatency = guard.samplesLatency();
    isObserved = rule.mode == EnforcementMode.OBSERVE && type != null;
    isShared = guard.isShared();
    rank =
        type == null
            ? GuardType.METRICS_RANK
            : type.computeRank(isObserved, isShared, guard.partition);
    allowsWaiting = !isObserved && guard.queueSpec.allowsWaiting();
    isKeyDisplayable =
        keys.size() == 1 && keys.get(0).equals(AttributeKey.HOST) && rule.getTarget().isClient();
  }

  /** Whether the guard may decide to reject a call after that call has proceeded. */
  public boolean rejectsLate() {
    return isShared && isObserved;
  }

  /** Returns the outcome to report to the guard for a call that has ended. */
  public CallOutcome getOutcome(
      boolean hasNestedRejection, @Nullable CallResponse response, @Nullable Throwable thrown) {
    if (learnsLatency && hasNestedRejection) {
      return CallOutcome.UNKNOWN;
    }
    return response == null && thrown == null
        ? CallOutcome.SUCCESS
        : classifyOutcome(hasNestedRejection, response, thrown);
  }

  private CallOutcome classifyOutcome(
      boolean hasNestedRejection, @Nullable CallResponse response, @Nullable Throwable thrown) {
    if (type == null) {
      return rule.outcomeClassifier.classifyForMetrics(response, thrown);
    }
    CallOutcome outcome = rule.outcomeClassifier.classify(response, thrown);
    return outcome == CallOutcome.FAILURE && hasNestedRejection ? CallOutcome.UNKNOWN : outcome;
  }

  /** Writes the call's key into {@code permit}. */
  public void resolveKey(Permit permit, KeyValues keyValues) {
    List<AttributeKey> keys = guard.partition.keys;
    long hash = 0;
    String value = null;
    @Nullable String[] keyParts =
        rule.metrics == null && !isShared ? null : ensureKeyParts(permit, keys.size());
    for (int i = 0; i < keys.size(); i++) {
      value = keyValues.getValue(keys.get(i), rule);
      // A thread usually calls the same database as last time, so the permit already has its hash.
      boolean isHashCached = isKeyDisplayable && value != null && value.equals(permit.keyLabel);
      hash = isHashCached ? permit.key : KeyHash.hashPart(hash, value);
      if (keyParts != null) {
        keyParts[i] = value;
      }
    }
    permit.key = hash;
    permit.tier = guard.partition.findTierNumber(value);
    permit.keyLabel = isKeyDisplayable ? value : null;
  }

  private static @Nullable String[] ensureKeyParts(Permit permit, int partCount) {
    if (permit.keyParts == null || permit.keyParts.length < partCount) {
      permit.keyParts = new String[partCount];
    }
    return permit.keyParts;
  }

  /** Orders bindings by {@link GuardType#computeRank}. */
  @Override
  public int compareTo(GuardBinding other) {
    return Integer.compare(rank, other.rank);
  }
}
