package dev.weir.guard.ratelimit.distributed;

import dev.weir.guard.KeyTable;
import dev.weir.guard.KeyTable.Shard;
import dev.weir.guard.Permit;
import dev.weir.guard.ratelimit.AbstractKeyedRateLimiter;
import dev.weir.guard.ratelimit.RateLimitAlgorithm;
import dev.weir.guard.ratelimit.RateLimitSpec;
import dev.weir.guard.ratelimit.RateLimiter;
import dev.weir.guard.ratelimit.RateParameters;
import dev.weir.rule.Rule;
import dev.weir.rule.settings.RedisSpec.FailurePolicy;
import dev.weir.time.AgentScheduler;
import dev.weir.time.Clock;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A rate limiter whose state is in a {@link RateLimitStore}. A lease or a cached rejection decides
 * a call locally; any other call gets an {@link AcquireRequest} to wait for. Like every guard, it
 * never blocks.
 */
public final class DistributedRateLimiter extends AbstractKeyedRateLimiter {
  // The source of a call's decision, stored in Permit.guardData.
  private static final int DECIDED_BY_STORE = 0;
  private static final int DECIDED_BY_LEASE = 1;
  private static final int DECIDED_BY_FALLBACK_QUOTA = 2;
  private static final int DECIDED_BY_POLICY = 3;

  /** The retry delay for a call rejected by {@code on-failure = reject}. */
  private static final long OUTAGE_RETRY_NANOS = 250_000_000L;

  // A reload's requests are sent in batches, or calls queued behind them would time out.
  private static final int SYNC_BATCH_SIZE = 50;
  private static final long SYNC_DELAY_NANOS = 5_000_000L;

  private final RateLimitStore store;
  private final AgentScheduler scheduler;
  private final KeyTable<DistributedKeyState> keyStates;

  /** An element is null where the rate is zero or unlimited. */
  private final @Nullable DistributedLimitParameters[] limitParametersByTier;

  private volatile @Nullable Consumer<Permit> lateRejectionListener;

  /** Like {@link RateLimiter#of}, for one of the limits of {@code rule}. */
  public static DistributedRateLimiter of(
      Rule rule,
      RateLimitSpec spec,
      boolean observed,
      Clock clock,
      AgentScheduler scheduler,
      RateLimitStore store,
      @Nullable RateLimiter previous) {
    return new DistributedRateLimiter(
        StoreKeys.createLabel(rule, spec), spec, observed, clock, scheduler, store, previous);
  }

  private DistributedRateLimiter(
      String label,
      RateLimitSpec spec,
      boolean observed,
      Clock clock,
      AgentScheduler scheduler,
      RateLimitStore store,
      @Nullable RateLimiter previous) {
    super(spec, observed, clock, previous);
    this.store = store;
    this.scheduler = scheduler;
    limitParametersByTier = new DistributedLimitParameters[spec.quotas.size()];
    Map<String, DistributedLimitParameters> parametersByTierName = new HashMap<>();
    for (int tier = 0; tier < limitParametersByTier.length; tier++) {
      RateParameters rateParameters = getRateParameters(tier);
      if (rateParameters != null) {
        DistributedLimitParameters limitParameters =
            new DistributedLimitParameters(
                label, getTierName(tier), spec, rateParameters, store, scheduler);
        limitParametersByTier[tier] = limitParameters;
        parametersByTierName.put(limitParameters.tierName, limitParameters);
      }
    }
    if (previous instanceof DistributedRateLimiter && previous.hasSamePartitionKeys(partition)) {
      ((DistributedRateLimiter) previous).replaced = true;
      keyStates = ((DistributedRateLimiter) previous).keyStates;
      keyStates.replaceAll(keyState -> {
        keyState.updateParameters(
            parametersByTierName.getOrDefault(
                keyState.limitParameters.tierName, keyState.limitParameters),
            sinceNanos);
        return keyState;
      });
      syncParametersInBatches(keyStates.copyStates().iterator());
    } else {
      keyStates = new KeyTable<>(partition.maxKeys);
    }
  }

  /** Without this update, the store would refill an idle key at the old rate. */
  private void syncParametersInBatches(Iterator<DistributedKeyState> remainingStates) {
    for (int i = 0; i < SYNC_BATCH_SIZE && remainingStates.hasNext(); i++) {
      DistributedKeyState keyState = remainingStates.next();
      synchronized (keyState.lock) {
        keyState.syncParametersToStore(clock.getNanos());
      }
    }
    if (remainingStates.hasNext() && !replaced) {
      scheduler.schedule(SYNC_DELAY_NANOS, () -> syncParametersInBatches(remainingStates));
    }
  }

  @Override
  public boolean isShared() {
    return true;
  }

  @Override
  public void setLateRejectionListener(Consumer<Permit> listener) {
    lateRejectionListener = listener;
  }

  @Override
  public boolean tryAcquire(Permit permit) {
    permit.guardData = DECIDED_BY_STORE;
    DistributedLimitParameters limitParameters = limitParametersByTier[getTier(permit)];
    if (limitParameters == null) {
      return decideZeroOrUnlimited(permit);
    }
    Shard<DistributedKeyState> shard = keyStates.getShard(getQueueKey(permit));
    synchronized (shard) {
      long now = clock.getNanos();
      DistributedKeyState keyState = getOrCreateKeyState(shard, permit, limitParameters, now);
      permit.keyState = keyState;
      permit.observedAcquire = null;
      PermitLease lease = keyState.lease;
      if (lease != null && lease.tryAcquire(now)) {
        permit.guardData = DECIDED_BY_LEASE;
        permit.admissionStamp = lease.chargedAtMicros;
        keyState.setHeaderValues(permit, now);
        return true;
      }
      if (keyState.hasCachedRejection(now)) {
        permit.retryAfterNanos = keyState.getWaitNanos(now);
        keyState.setHeaderValues(permit, now);
        return false;
      }
      return sendAcquireRequest(keyState, permit, now);
    }
  }

  private DistributedKeyState getOrCreateKeyState(
      Shard<DistributedKeyState> shard,
      Permit permit,
      DistributedLimitParameters limitParameters,
      long now) {
    long key = getQueueKey(permit);
    DistributedKeyState keyState = shard.get(key);
    if (keyState == null) {
      RateLimitAlgorithm initialState = createLimitState(limitParameters.rateParameters, key, now);
      // An evicted key's deficit may belong to a colliding key, so it applies in this JVM only.
      boolean hasInheritedUsage =
          initialState.getUsedFraction(now) > 0
              && limitParameters.rateParameters.getDeficitEndNanos(key) <= now;
      keyState =
          new DistributedKeyState(
              shard,
              StoreKeys.computeDigest(spec, permit.keyParts),
              limitParameters,
              initialState,
              hasInheritedUsage,
              now);
      shard.add(keyState, partition.maxKeys, now);
    } else if (keyState.limitParameters != limitParameters && !replaced) {
      keyState.updateParameters(limitParameters, sinceNanos);
    }
    return keyState;
  }

  private boolean sendAcquireRequest(DistributedKeyState keyState, Permit permit, long now) {
    AcquireRequest request = new AcquireRequest(this, keyState, permit, now);
    if (permit.queuedAtNanos != 0) {
      request.backdateNanos = Math.min(now - permit.queuedAtNanos, MAX_BACKDATE_NANOS);
    }
    if (keyState.lease != null && keyState.limitParameters.leaseBudget > 0) {
      keyState.lease.addRenewalTo(request);
    }
    if (!keyState.sendRequest(request)) {
      return decideAdmission(keyState, null, permit, now);
    }
    // Observe mode must not affect calls, so an observed call does not wait for the response.
    if (observed) {
      permit.observedAcquire = request;
    } else {
      permit.pendingAcquire = request;
    }
    return observed;
  }

  /** Decides by {@code response}, or by {@code on-failure} if that is null. */
  boolean decideAdmission(
      DistributedKeyState keyState, @Nullable StoreResponse response, Permit permit, long now) {
    if (response != null) {
      permit.guardData = DECIDED_BY_STORE;
      permit.admissionStamp = response.chargedAtMicros;
      permit.retryAfterNanos = Math.max(response.nextPermitInNanos, keyState.getWaitNanos(now));
      keyState.setHeaderValues(permit, now);
      return response.admitted;
    }
    FailurePolicy policy = store.getSettings().failurePolicy;
    if (policy == FailurePolicy.LOCAL) {
      LocalFallbackQuota fallbackQuota = keyState.getOrCreateFallbackQuota(now);
      boolean admitted = tryConsume(fallbackQuota.limitState, permit, now);
      fallbackQuota.unreportedCallCount += admitted ? 1 : 0;
      permit.guardData = DECIDED_BY_FALLBACK_QUOTA;
      return admitted;
    }
    boolean admitted = policy == FailurePolicy.ALLOW;
    permit.guardData = DECIDED_BY_POLICY;
    permit.retryAfterNanos = OUTAGE_RETRY_NANOS;
    permit.remaining = admitted ? keyState.limitParameters.quota.burst : 0;
    permit.resetNanos = admitted ? 0 : OUTAGE_RETRY_NANOS;
    return admitted;
  }

  void notifyLateRejection(Permit permit) {
    Consumer<Permit> listener = lateRejectionListener;
    if (observed && listener != null) {
      listener.accept(permit);
    }
  }

  @Override
  public void refundPermit(Permit permit) {
    if (limitParametersByTier[getTier(permit)] == null
        || !(permit.keyState instanceof DistributedKeyState)) {
      return;
    }
    DistributedKeyState keyState = (DistributedKeyState) permit.keyState;
    synchronized (keyState.lock) {
      if (permit.observedAcquire != null) {
        ((AcquireRequest) permit.observedAcquire).requestRefund(clock.getNanos());
      } else {
        refundCall(keyState, permit, clock.getNanos());
      }
    }
    waitQueue.wakeHead(getQueueKey(permit));
  }

  void refundCall(DistributedKeyState keyState, Permit permit, long now) {
    PermitLease lease = permit.guardData == DECIDED_BY_LEASE ? keyState.lease : null;
    if (permit.guardData == DECIDED_BY_FALLBACK_QUOTA) {
      keyState.refundFallbackQuota(now, permit.admissionStamp);
    } else if (permit.guardData != DECIDED_BY_POLICY
        && (lease == null || !lease.tryRefund(permit.admissionStamp, now))) {
      StoreRequest request = new StoreRequest(keyState, now);
      request.refundChargedAtMicros = permit.admissionStamp;
      keyState.sendRequest(request);
    }
  }

  @Override
  public boolean estimateWait(Permit permit, int callCount) {
    DistributedLimitParameters limitParameters = limitParametersByTier[getTier(permit)];
    if (limitParameters == null) {
      permit.guardData = DECIDED_BY_STORE;
      return decideZeroOrUnlimited(permit);
    }
    Shard<DistributedKeyState> shard = keyStates.getShard(getQueueKey(permit));
    synchronized (shard) {
      long now = clock.getNanos();
      DistributedKeyState keyState = getOrCreateKeyState(shard, permit, limitParameters, now);
      keyState.setHeaderValues(permit, now);
      permit.retryAfterNanos = keyState.getWaitNanos(now, callCount);
      permit.remaining = 0;
      permit.resetNanos = Math.max(permit.retryAfterNanos, permit.resetNanos);
      return true;
    }
  }

  @Override
  public String describeRejection(Permit permit) {
    if (permit.guardData == DECIDED_BY_POLICY) {
      return "Redis is unreachable, and on-failure = reject";
    }
    return (permit.guardData == DECIDED_BY_FALLBACK_QUOTA
            ? "without Redis, this JVM's share of the "
            : "shared ")
        + super.describeRejection(permit);
  }

  @Override
  public KeyTable<DistributedKeyState> getKeyTable() {
    return keyStates;
  }
}
