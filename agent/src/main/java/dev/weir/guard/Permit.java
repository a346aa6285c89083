package dev.weir.guard;

import org.jspecify.annotations.Nullable;

/**
 * The data exchanged between one call and one guard. It is reused across calls, so that admission
 * allocates nothing; each field is valid only when its comment says.
 */
public final class Permit {
  /**
   * The call that a permit belongs to. Use it only on the thread that is admitting or ending the
   * call.
   */
  public interface Origin {
    @Nullable String getTraceId();
  }

  /** Differs from thread to thread, which spreads them over striped counters. */
  public final int stripe;

  /** Set by the caller for a keyed guard: the {@link KeyHash} of the call's key. */
  public long key;

  /** Set by the caller for a keyed guard. */
  public int tier;

  /** Set by the caller for a keyed guard: the key if logs may show it, or else null. */
  public @Nullable String keyLabel;

  /**
   * Set by the caller for a keyed guard that is shared, or while rejected keys are tracked. The
   * values may be secrets.
   */
  public @Nullable String @Nullable [] keyParts;

  /** Set by the caller, once. */
  public @Nullable Origin origin;

  /**
   * Set instead of a rejection by a distributed limit whose decision is pending. The caller clears
   * it.
   */
  public @Nullable PendingAcquire pendingAcquire;

  /** The request of an observed call to a distributed limit, for which the call did not wait. */
  public @Nullable PendingAcquire observedAcquire;

  /** Set by the caller: when the call was enqueued, or 0. */
  public long queuedAtNanos;

  /**
   * After a rejection: the delay before retrying, or 0 if that depends on another call's
   * completion.
   */
  public long retryAfterNanos;

  /** After a decision by a limit that reports headers. */
  public long remaining;

  /** After a decision by a limit that reports headers: the time until it is full again. */
  public long resetNanos;

  /** When a limit charged the call, or the generation or epoch in which a guard admitted it. */
  public long admissionStamp;

  /**
   * Written and read only by the guard that is deciding this permit. The guards share one field
   * because every rejection allocates a copy of the permit.
   *
   * <ul>
   *   <li>Circuit breaker, after admitting a probe: the probe's round.
   *   <li>Bulkhead, after a rejection: the in-flight count, or -1 if its key table is full.
   *   <li>Adaptive bulkhead, after an admission: the index of the call's latency sample, if any.
   *   <li>Distributed limit, after any decision: its source, such as the store or a lease.
   * </ul>
   */
  public int guardData;

  public long startNanos;

  /**
   * Always valid: the latest cell assigned to this permit, and its successes counted outside any
   * cell.
   */
  StripedSuccessCounter.@Nullable WriterCell writerCell;

  int sharedIncrementCount;

  /** The outcome of a call that {@code auto} is sampling. */
  public CallOutcome outcome = CallOutcome.UNKNOWN;

  /** Set by a guard that throws after it has released this permit. The permit is not used again. */
  public boolean isReleased;

  /** The state of the call's key. */
  public @Nullable KeyState keyState;

  public Permit(int stripe) {
    this.stripe = stripe;
  }

  public @Nullable String getTraceId() {
    return origin == null ? null : origin.getTraceId();
  }

  /** Returns a copy of the rejection's fields, which stays valid after this permit is reused. */
  public Permit copyRejection() {
    Permit copy = new Permit(stripe);
    copy.key = key;
    copy.tier = tier;
    copy.keyLabel = keyLabel;
    copy.retryAfterNanos = retryAfterNanos;
    copy.remaining = remaining;
    copy.resetNanos = resetNanos;
    copy.guardData = guardData;
    return copy;
  }
}
