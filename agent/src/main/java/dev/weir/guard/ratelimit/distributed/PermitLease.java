package dev.weir.guard.ratelimit.distributed;

import dev.weir.guard.ratelimit.RateLimitSpec.Algorithm;

/**
 * Calls that the store has charged in advance, so that a high-traffic key seldom needs a request.
 * The TTL is counted from when the lease was requested, so no call is admitted more than {@link
 * #TTL_NANOS} after its charge. Guarded by the key state's lock.
 */
final class PermitLease implements Runnable {
  static final long TTL_NANOS = 100_000_000L;

  /** With fewer calls per TTL, no lease is requested. */
  private static final int MIN_CALLS_PER_TTL = 4;

  private final DistributedKeyState keyState;

  long remainingCalls;
  long chargedAtMicros;
  private long expiresAtNanos;

  /** A JVM has one lease per key, so only one request at a time may replace it. */
  private boolean replacementPending;

  private boolean expiryScheduled;

  private long intervalStartNanos;
  private long callCount;
  private long previousCallCount;

  PermitLease(DistributedKeyState keyState) {
    this.keyState = keyState;
  }

  /** Counts a call, and admits it if the lease is unexpired and has calls remaining. */
  boolean tryAcquire(long now) {
    if (now - intervalStartNanos >= TTL_NANOS) {
      previousCallCount = now - intervalStartNanos < 2 * TTL_NANOS ? callCount : 0;
      callCount = 0;
      intervalStartNanos = now;
    }
    callCount++;
    if (remainingCalls == 0 || now >= expiresAtNanos) {
      return false;
    }
    remainingCalls--;
    return true;
  }

  /** Refunds a call if it was admitted from the current lease. */
  boolean tryRefund(long callChargedAtMicros, long now) {
    boolean isFromCurrentLease = callChargedAtMicros == chargedAtMicros && now < expiresAtNanos;
    remainingCalls += isFromCurrentLease ? 1 : 0;
    return isFromCurrentLease;
  }

  boolean hasHighDemand() {
    return Math.max(callCount, previousCallCount) >= MIN_CALLS_PER_TTL;
  }

  /** Makes {@code request} fetch a lease for as many calls as recently arrived in one TTL. */
  void addRenewalTo(StoreRequest request) {
    if (!replacementPending && hasHighDemand()) {
      addReturnTo(request);
      request.requestedLeaseCalls = Math.max(callCount, previousCallCount);
    }
  }

  private void addReturnTo(StoreRequest request) {
    request.unusedLeaseCalls = remainingCalls;
    replacementPending = true;
    invalidate();
  }

  void invalidate() {
    remainingCalls = 0;
    expiresAtNanos = 0;
  }

  /** Called when the request that ended the previous lease has completed. */
  void onReplacementCompleted() {
    replacementPending = false;
  }

  void onGranted(StoreRequest request, StoreResponse response, long now) {
    boolean endsWithWindow = request.limitParameters.algorithm == Algorithm.FIXED_WINDOW;
    remainingCalls = response.leasedCalls;
    chargedAtMicros = response.chargedAtMicros;
    expiresAtNanos =
        request.sentNanos + Math.min(TTL_NANOS, endsWithWindow ? response.fullInNanos : TTL_NANOS);
    scheduleExpiry(now);
  }

  private void scheduleExpiry(long now) {
    if (!expiryScheduled) {
      expiryScheduled = true;
      keyState.limitParameters.scheduler.schedule(expiresAtNanos - now, this);
    }
  }

  /**
   * Returns the unused calls on expiry. Otherwise bursts would be charged up to twice their size.
   */
  @Override
  public void run() {
    synchronized (keyState.lock) {
      long now = keyState.limitParameters.getNowNanos();
      expiryScheduled = false;
      if (now < expiresAtNanos) {
        scheduleExpiry(now);
      } else if (remainingCalls > 0) {
        StoreRequest request = new StoreRequest(keyState, now);
        addReturnTo(request);
        keyState.sendRequest(request);
      }
    }
  }
}
