package dev.weir.guard.ratelimit.type;

import dev.weir.guard.GuardContext;
import dev.weir.guard.ratelimit.RateLimitSpec;
import dev.weir.guard.ratelimit.RateLimiter;
import dev.weir.guard.ratelimit.distributed.DistributedRateLimiter;
import dev.weir.guard.ratelimit.distributed.RateLimitStore;
import dev.weir.rule.Rule;
import org.jspecify.annotations.Nullable;

/** Creates shared limiters. It is a separate class so that other rules load none of their code. */
final class DistributedLimiterFactory {
  private DistributedLimiterFactory() {}

  static RateLimiter createLimiter(
      Rule rule,
      RateLimitSpec spec,
      boolean isObserved,
      @Nullable RateLimiter previous,
      GuardContext context) {
    return DistributedRateLimiter.of(
        rule,
        spec,
        isObserved,
        context.getClock(),
        context.getScheduler(),
        context.getStore(RateLimitStore.class),
        previous);
  }
}
