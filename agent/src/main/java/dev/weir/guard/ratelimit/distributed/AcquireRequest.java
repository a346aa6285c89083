package dev.weir.guard.ratelimit.distributed;

import dev.weir.guard.PendingAcquire;
import dev.weir.guard.Permit;
import org.jspecify.annotations.Nullable;

/**
 * A call's in-flight request for a permit of a distributed limit. The response or the timeout,
 * whichever comes first, decides the call.
 */
final class AcquireRequest extends StoreRequest implements PendingAcquire {
  /**
   * The timeout is counted in this many slices, and the time between two polls counts as at most
   * two, so that a pause of this JVM is not mistaken for a Redis timeout.
   */
  private static final int TIMEOUT_SLICES = 8;

  private final DistributedRateLimiter limiter;
  private final Permit decision;
  private final long timeoutNanos;

  private volatile boolean completed;
  private volatile @Nullable Runnable completionCallback;

  // Guarded by keyState.lock.
  private boolean admitted;
  private boolean refundRequested;

  // Used only by the waiter.
  private long lastPollNanos;
  private long waitedNanos;

  AcquireRequest(
      DistributedRateLimiter limiter, DistributedKeyState keyState, Permit permit, long now) {
    super(keyState, now);
    this.limiter = limiter;
    decision = permit.copyRejection();
    decision.queuedAtNanos = permit.queuedAtNanos;
    decision.keyState = keyState;
    if (limiter.observed && permit.keyParts != null) {
      decision.keyParts = permit.keyParts.clone();
    }
    timeoutNanos = limitParameters.store.getSettings().timeoutNanos;
    lastPollNanos = now;
    acquiresPermit = true;
  }

  @Override
  public long poll(Runnable onCompletion) {
    completionCallback = onCompletion;
    if (!completed) {
      long now = limitParameters.getNowNanos();
      long sliceNanos = Math.max(1, timeoutNanos / TIMEOUT_SLICES);
      waitedNanos += Math.min(now - lastPollNanos, 2 * sliceNanos);
      lastPollNanos = now;
      if (waitedNanos < timeoutNanos) {
        return Math.min(sliceNanos, timeoutNanos - waitedNanos);
      }
      limitParameters.store.onTimeout(this);
      onResponse(null);
    }
    completionCallback = null;
    return 0;
  }

  @Override
  public boolean applyDecision(Permit permit) {
    permit.retryAfterNanos = decision.retryAfterNanos;
    permit.remaining = decision.remaining;
    permit.resetNanos = decision.resetNanos;
    permit.admissionStamp = decision.admissionStamp;
    permit.guardData = decision.guardData;
    return admitted;
  }

  @Override
  public boolean isCancelled() {
    return completed;
  }

  @Override
  public void onResponse(@Nullable StoreResponse response) {
    synchronized (keyState.lock) {
      if (completed) {
        return;
      }
      long now = limitParameters.getNowNanos();
      keyState.onResponse(this, response, now);
      admitted = limiter.decideAdmission(keyState, response, decision, now);
      completed = true;
      if (admitted && refundRequested) {
        limiter.refundCall(keyState, decision, now);
      }
    }
    Runnable callback = completionCallback;
    if (callback != null) {
      callback.run();
    }
    if (!admitted) {
      limiter.notifyLateRejection(decision);
    }
  }

  /**
   * Refunds an observed call, which proceeded without waiting for the response. Requires the key
   * state's lock.
   */
  void requestRefund(long now) {
    refundRequested = true;
    if (completed && admitted) {
      limiter.refundCall(keyState, decision, now);
    }
  }
}
