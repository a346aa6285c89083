package dev.weir.engine.admission;

import dev.weir.engine.plan.GuardBinding;
import dev.weir.guard.Permit;
import dev.weir.guard.ratelimit.RateLimiter;
import org.jspecify.annotations.Nullable;

/** A client's status under a rate limit, for the {@code X-RateLimit} headers. */
public final class RateLimitStatus {
  public final long limit;
  public final long remaining;
  public final long resetNanos;

  private RateLimitStatus(long limit, long remaining, long resetNanos) {
    this.limit = limit;
    this.remaining = remaining;
    this.resetNanos = resetNanos;
  }

  static @Nullable RateLimitStatus of(GuardBinding binding, Permit permit) {
    if (!(binding.guard instanceof RateLimiter)
        || !((RateLimiter) binding.guard).reportsHeaders(permit)) {
      return null;
    }
    return new RateLimitStatus(
        ((RateLimiter) binding.guard).getPermitsPerPeriod(permit),
        permit.remaining,
        permit.resetNanos);
  }
}
