package dev.weir.guard.ratelimit.distributed;

import dev.weir.guard.Permit;
import dev.weir.guard.ratelimit.KeyUsage;
import dev.weir.guard.ratelimit.RateLimitAlgorithm;
import dev.weir.guard.ratelimit.RateParameters;
import org.jspecify.annotations.Nullable;

/**
 * This JVM's state for one key of a distributed limit. Every method requires {@link #lock}.
 * Requests are enqueued under that lock, but never written to the network.
 */
final class DistributedKeyState extends KeyUsage {
  /** A refund by another JVM can end a rejection early, so none is cached for longer than this. */
  private static final long MAX_REJECTION_CACHE_NANOS = 100_000_000L;

  /** The weight, in calls, of the initial assumption that all JVMs have equal usage. */
  private static final double PRIOR_CALL_COUNT = 4;

  final Object lock;
  final String keyDigest;
  DistributedLimitParameters limitParameters;

  /** The key's state in the last response, refilled since then by this JVM's clock. */
  RateLimitAlgorithm localReplica;

  /** Null if the rate is too low for leases. */
  @Nullable PermitLease lease;

  /** Non-null from the start of a store outage until the usage during it has been reported. */
  private @Nullable LocalFallbackQuota fallbackQuota;

  /** Whether {@link #localReplica} may include usage that the store has not recorded. */
  private boolean hasUnreportedUsage;

  /** Whether the store still refills this key at the rate of earlier parameters. */
  private boolean isStoreRateStale;

  private @Nullable Object storeIdentity;
  private long lastResponseNanos;
  private long nextPermitAtNanos;
  private long rejectUntilNanos;
  private long fullAtNanos;
  private long availableCalls;
  private int pendingRefundCount;
  private double totalUsage;
  private double localUsage;

  DistributedKeyState(
      Object lock,
      String keyDigest,
      DistributedLimitParameters limitParameters,
      RateLimitAlgorithm initialState,
      boolean hasUnreportedUsage,
      long now) {
    this.lock = lock;
    this.keyDigest = keyDigest;
    this.limitParameters = limitParameters;
    this.hasUnreportedUsage = hasUnreportedUsage;
    key = initialState.key;
    localReplica = initialState;
    storeIdentity = limitParameters.store.getIdentity();
    lastResponseNanos = now;
    lease = limitParameters.leaseBudget > 0 ? new PermitLease(this) : null;
  }

  /** Switches to {@code newParameters}, preserving the fraction used at {@code sinceNanos}. */
  void updateParameters(DistributedLimitParameters newParameters, long sinceNanos) {
    boolean labelChanged = !newParameters.label.equals(limitParameters.label);
    boolean changed =
        labelChanged || newParameters.rateParameters != limitParameters.rateParameters;
    limitParameters = newParameters;
    if (!changed) {
      return;
    }
    if (fallbackQuota == null) {
      localReplica = limitParameters.rateParameters.convertLimitState(localReplica, sinceNanos);
    } else {
      localReplica = limitParameters.rateParameters.createLimitState(key);
      localReplica.initializeUsage(
          sinceNanos, fallbackQuota.getGlobalUsedFraction(sinceNanos), Long.MAX_VALUE);
    }
    hasUnreportedUsage |= labelChanged || fallbackQuota != null;
    isStoreRateStale = true;
    fallbackQuota = null;
    nextPermitAtNanos = 0;
    rejectUntilNanos = 0;
    if (lease != null) {
      lease.invalidate();
    } else if (newParameters.leaseBudget > 0) {
      lease = new PermitLease(this);
    }
  }

  /** Sends changed parameters to the store, unless a call already has or the key has no usage. */
  void syncParametersToStore(long now) {
    if (isStoreRateStale && getUsedFraction(now) > 0) {
      sendRequest(new StoreRequest(this, now));
    }
  }

  /** Whether a recent response shows that the store would reject a call at {@code now}. */
  boolean hasCachedRejection(long now) {
    return now < rejectUntilNanos && pendingRefundCount == 0;
  }

  /** Returns the estimated time until the next call can be admitted. */
  long getWaitNanos(long now) {
    return Math.max(0, Math.max(nextPermitAtNanos, rejectUntilNanos) - now);
  }

  /** Returns the time until {@code callCount} calls can be admitted if no other JVM makes any. */
  long getWaitNanos(long now, long callCount) {
    if (fallbackQuota != null) {
      return fallbackQuota.limitState.getWaitNanos(now, callCount);
    }
    long unleasedCallCount =
        callCount - (lease == null ? 0 : lease.remainingCalls) - pendingRefundCount;
    return unleasedCallCount <= 0
        ? 0
        : getWaitNanos(now)
            + localReplica.getWaitNanos(now, unleasedCallCount)
            - localReplica.getWaitNanos(now, 1);
  }

  /** Sets the values for the rate limit headers in {@code permit}. */
  void setHeaderValues(Permit permit, long now) {
    permit.remaining =
        (availableCalls + (lease == null ? 0 : lease.remainingCalls)) * limitParameters.cost;
    permit.resetNanos = Math.max(0, fullAtNanos - now);
  }

  /** Returns false if the store is unreachable. */
  boolean sendRequest(StoreRequest request) {
    Object currentStoreIdentity = limitParameters.store.getIdentity();
    request.reportsUsage =
        hasUnreportedUsage || fallbackQuota != null || currentStoreIdentity != storeIdentity;
    request.minUsedFraction = request.reportsUsage ? getUsedFraction(request.sentNanos) : 0;
    storeIdentity = currentStoreIdentity;
    hasUnreportedUsage = false;
    isStoreRateStale = false;
    pendingRefundCount += request.refundChargedAtMicros == 0 ? 0 : 1;
    if (limitParameters.store.sendRequest(request)) {
      return true;
    }
    onResponse(request, null, request.sentNanos);
    return false;
  }

  void onResponse(StoreRequest request, @Nullable StoreResponse response, long now) {
    pendingRefundCount -= request.refundChargedAtMicros == 0 ? 0 : 1;
    if (lease != null && request.unusedLeaseCalls != StoreRequest.KEEP_LEASE) {
      lease.onReplacementCompleted();
    }
    if (response == null) {
      hasUnreportedUsage |= request.reportsUsage;
      return;
    }
    if (request.reportsUsage) {
      fallbackQuota = null;
    }
    totalUsage = response.totalUsage;
    localUsage =
        Math.max(0, Math.min(totalUsage, localUsage * getDecayFactor(now) + response.chargedCalls));
    lastResponseNanos = now;
    availableCalls = response.availableCalls;
    fullAtNanos = now + response.fullInNanos;
    RateLimitAlgorithm storeState =
        toLimitState(request.limitParameters.rateParameters, response, now);
    if (storeState.rateParameters != limitParameters.rateParameters) {
      localReplica = limitParameters.rateParameters.convertLimitState(storeState, now);
      return;
    }
    localReplica = storeState;
    nextPermitAtNanos = now + response.nextPermitInNanos;
    long rejectionNanos =
        limitParameters.getMinWaitNanos(response.nextPermitInNanos - limitParameters.maxWaitNanos);
    rejectUntilNanos =
        rejectionNanos <= 0
            ? 0
            : request.sentNanos + Math.min(rejectionNanos, MAX_REJECTION_CACHE_NANOS);
    if (lease != null && response.leasedCalls > 0) {
      lease.onGranted(request, response, now);
    }
    if (lease != null
        && limitParameters.leaseBudget > 0
        && rejectionNanos > 0
        && lease.hasHighDemand()) {
      rejectUntilNanos = Math.max(rejectUntilNanos, now + limitParameters.leaseBackoffNanos);
    }
  }

  private RateLimitAlgorithm toLimitState(
      RateParameters rateParameters, StoreResponse response, long now) {
    RateLimitAlgorithm limitState = rateParameters.createLimitState(key);
    if (response.windowLog.length == 0) {
      limitState.initializeUsage(now, response.usedFraction, Long.MAX_VALUE);
    }
    double cumulativeCount = 0;
    for (int i = 0; i < response.windowLog.length; i += 2) {
      long previousCount = Math.round(cumulativeCount);
      cumulativeCount += response.windowLog[i + 1];
      limitState.consumeCalls(
          now - (long) response.windowLog[i], Math.round(cumulativeCount) - previousCount);
    }
    return limitState;
  }

  private double getDecayFactor(long now) {
    return Math.exp((double) (lastResponseNanos - now) / limitParameters.usageDecayNanos);
  }

  /** The quota fractions of all JVMs sum to 1, because their local usages sum to the total. */
  LocalFallbackQuota getOrCreateFallbackQuota(long now) {
    if (fallbackQuota == null) {
      double decayFactor = getDecayFactor(now);
      double localWeight =
          localUsage * decayFactor + PRIOR_CALL_COUNT / limitParameters.store.getInstanceCount();
      fallbackQuota =
          new LocalFallbackQuota(
              localReplica, localWeight / (totalUsage * decayFactor + PRIOR_CALL_COUNT), now);
    }
    return fallbackQuota;
  }

  void refundFallbackQuota(long now, long acquiredAtNanos) {
    if (fallbackQuota != null) {
      fallbackQuota.limitState.refundCall(now, acquiredAtNanos);
      fallbackQuota.unreportedCallCount--;
    }
  }

  @Override
  public double getUsedFraction(long now) {
    return fallbackQuota == null
        ? localReplica.getUsedFraction(now)
        : fallbackQuota.getGlobalUsedFraction(now);
  }

  @Override
  public long getRetainUntilNanos(long now) {
    return Math.max(
        lastResponseNanos,
        (fallbackQuota == null ? localReplica : fallbackQuota.limitState).getRetainUntilNanos(now));
  }

  /** A deficit that the store has not recorded exists only during an outage. */
  @Override
  public void onEvicted(long now) {
    if (fallbackQuota != null) {
      limitParameters
          .rateParameters
          .convertLimitState(fallbackQuota.limitState, now)
          .onEvicted(now);
    }
  }
}
