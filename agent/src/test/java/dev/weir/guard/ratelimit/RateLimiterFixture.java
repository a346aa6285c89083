package dev.weir.guard.ratelimit;

import dev.weir.guard.GuardClient;
import dev.weir.testing.ManualClock;
import dev.weir.testing.TestRules;

/** A local limiter on a manual clock, for tests to load and reload. */
abstract class RateLimiterFixture {
  final ManualClock clock = new ManualClock();
  final GuardClient alice = createClient("alice");
  RateLimiter limiter;

  final GuardClient createClient(String name) {
    return new GuardClient(() -> limiter, name, 0);
  }

  final void loadLimiter(String settings) {
    limiter =
        RateLimiter.of(
            TestRules.parseMethodRule("limit { " + settings + " }")
                .listGuards(RateLimitSpec.class)
                .get(0),
            false,
            clock,
            limiter);
  }
}
