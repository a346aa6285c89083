package dev.weir.guard.ratelimit;

import dev.weir.guard.KeyTable;
import dev.weir.guard.KeyTable.Shard;
import dev.weir.guard.Permit;
import dev.weir.time.Clock;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A rate limiter with a state for each key. A reload converts each state to its tier's new
 * parameters. A key that has moved to another tier is converted on its next call, since its tier is
 * known only then.
 */
final class KeyedRateLimiter extends AbstractKeyedRateLimiter {
  final KeyTable<RateLimitAlgorithm> limitStates;

  /** Each tier's parameters, or its last ones while its rate is zero or unlimited. */
  private final Map<String, RateParameters> parametersByTierName = new HashMap<>();

  KeyedRateLimiter(
      RateLimitSpec spec, boolean observed, Clock clock, @Nullable RateLimiter previous) {
    super(spec, observed, clock, previous);
    if (previous instanceof KeyedRateLimiter && previous.hasSamePartitionKeys(partition)) {
      ((KeyedRateLimiter) previous).replaced = true;
      limitStates = ((KeyedRateLimiter) previous).limitStates;
      migrateStates(((KeyedRateLimiter) previous).parametersByTierName);
    } else {
      limitStates = new KeyTable<>(partition.maxKeys);
      migrateStates(Collections.emptyMap());
    }
  }

  /** Without migration, states and evicted keys would continue to refill at the old rate. */
  private void migrateStates(Map<String, RateParameters> previousByTierName) {
    Map<RateParameters, RateParameters> replacements = new HashMap<>();
    for (int tier = 0; tier < spec.quotas.size(); tier++) {
      String tierName = getTierName(tier);
      RateParameters oldParameters = previousByTierName.get(tierName);
      RateParameters newParameters = getRateParameters(tier);
      if (newParameters != null) {
        parametersByTierName.put(tierName, newParameters);
        if (oldParameters != null && oldParameters != newParameters) {
          newParameters.inheritEvictedKeys(oldParameters, sinceNanos);
          replacements.put(oldParameters, newParameters);
        }
      } else if (oldParameters != null) {
        parametersByTierName.put(tierName, oldParameters);
      }
    }
    // Tiers with equal settings share parameters, so a state may belong to an unchanged tier.
    replacements.keySet().removeAll(parametersByTierName.values());
    if (!replacements.isEmpty()) {
      limitStates.replaceAll(limitState -> {
        RateParameters replacement = replacements.get(limitState.rateParameters);
        return replacement == null
            ? limitState
            : replacement.convertLimitState(limitState, sinceNanos);
      });
    }
  }

  @Override
  public boolean tryAcquire(Permit permit) {
    RateParameters rateParameters = getRateParameters(permit.tier);
    if (rateParameters == null) {
      return decideZeroOrUnlimited(permit);
    }
    Shard<RateLimitAlgorithm> shard = limitStates.getShard(permit.key);
    synchronized (shard) {
      RateLimitAlgorithm limitState = findLimitState(shard, permit.key, rateParameters);
      long now = clock.getNanos();
      if (limitState != null) {
        return tryConsume(limitState, permit, now);
      }
      limitState = createLimitState(rateParameters, permit.key, now);
      return tryConsume(limitState, permit, now) && shard.add(limitState, partition.maxKeys, now);
    }
  }

  private @Nullable RateLimitAlgorithm findLimitState(
      Shard<RateLimitAlgorithm> shard, long key, RateParameters rateParameters) {
    RateLimitAlgorithm limitState = shard.get(key);
    if (limitState != null && limitState.rateParameters != rateParameters && !replaced) {
      limitState = rateParameters.convertLimitState(limitState, sinceNanos);
      shard.replace(limitState);
    }
    return limitState;
  }

  @Override
  public void refundPermit(Permit permit) {
    if (getRateParameters(permit.tier) == null) {
      return;
    }
    Shard<RateLimitAlgorithm> shard = limitStates.getShard(permit.key);
    synchronized (shard) {
      RateLimitAlgorithm limitState = shard.get(permit.key);
      if (limitState != null) {
        limitState.refundCall(clock.getNanos(), permit.admissionStamp);
      }
    }
    waitQueue.wakeHead(permit.key);
  }

  @Override
  public boolean estimateWait(Permit permit, int callCount) {
    RateParameters rateParameters = getRateParameters(permit.tier);
    if (rateParameters == null) {
      return decideZeroOrUnlimited(permit);
    }
    Shard<RateLimitAlgorithm> shard = limitStates.getShard(permit.key);
    synchronized (shard) {
      RateLimitAlgorithm limitState = findLimitState(shard, permit.key, rateParameters);
      long now = clock.getNanos();
      return estimateWait(
          limitState == null ? createLimitState(rateParameters, permit.key, now) : limitState,
          permit,
          callCount,
          now);
    }
  }

  @Override
  public KeyTable<RateLimitAlgorithm> getKeyTable() {
    return limitStates;
  }
}
