package dev.weir.guard.ratelimit.distributed;

import org.jspecify.annotations.Nullable;

/**
 * One atomic update of one key's state in the {@link RateLimitStore}. All fields are set before it
 * is sent.
 */
public class StoreRequest {
  /**
   * The value of {@link #unusedLeaseCalls} for a request that leaves this JVM's lease unchanged.
   */
  public static final long KEEP_LEASE = -1;

  public final DistributedLimitParameters limitParameters;

  /**
   * A lower bound on the key's used fraction, which includes usage that the store may not have
   * recorded.
   */
  public double minUsedFraction;

  /** The {@link StoreResponse#chargedAtMicros} of a call to refund, or 0. */
  public long refundChargedAtMicros;

  /** Whether the request acquires a permit for a call. */
  public boolean acquiresPermit;

  /** How far the call may be backdated because it was queued. */
  public long backdateNanos;

  /** The unused calls of the lease that this request ends. */
  public long unusedLeaseCalls = KEEP_LEASE;

  /** The requested size of the replacement lease. */
  public long requestedLeaseCalls;

  final DistributedKeyState keyState;
  final long sentNanos;

  /** Whether the request reports usage that the store has not recorded. */
  boolean reportsUsage;

  StoreRequest(DistributedKeyState keyState, long now) {
    this.keyState = keyState;
    limitParameters = keyState.limitParameters;
    sentNanos = now;
  }

  /** Returns a name that is identical in every JVM and does not contain the key's value. */
  public final String getKeyName() {
    return limitParameters.label + ":" + keyState.keyDigest;
  }

  /** Whether the request no longer has to be sent. */
  public boolean isCancelled() {
    return false;
  }

  /**
   * Completes the request without blocking. {@code response} is null if the store was unreachable.
   */
  public void onResponse(@Nullable StoreResponse response) {
    synchronized (keyState.lock) {
      keyState.onResponse(this, response, limitParameters.getNowNanos());
    }
  }
}
