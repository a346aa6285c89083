package dev.weir.guard.ratelimit;

import dev.weir.guard.KeyTable;
import dev.weir.guard.KeyTable.Shard;
import dev.weir.time.Clock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A rate limiter that keeps its state in a table by key. */
public abstract class AbstractKeyedRateLimiter extends RateLimiter {
  /** Once set, calls that still use this limiter must not convert states back to its parameters. */
  public volatile boolean replaced;

  public AbstractKeyedRateLimiter(
      RateLimitSpec spec, boolean observed, Clock clock, @Nullable RateLimiter previous) {
    super(spec, observed, clock, previous);
  }

  public abstract KeyTable<? extends KeyUsage> getKeyTable();

  @Override
  final double getUsedFraction(long key, long now) {
    Shard<? extends KeyUsage> shard = getKeyTable().getShard(key);
    synchronized (shard) {
      KeyUsage usage = shard.get(key);
      return usage == null ? getUsedFractionBeforeSwitch(key, now) : usage.getUsedFraction(now);
    }
  }

  @Override
  public final double getMeanUsedFraction(long now) {
    List<? extends KeyUsage> usages = getKeyTable().copyStates();
    double sum = 0;
    for (KeyUsage usage : usages) {
      sum += getUsedFraction(usage.key, now);
    }
    return usages.isEmpty() ? 0 : sum / usages.size();
  }
}
