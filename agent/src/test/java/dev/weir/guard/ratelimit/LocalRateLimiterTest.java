package dev.weir.guard.ratelimit;

import dev.weir.guard.Guard;
import dev.weir.guard.ratelimit.RateLimitSpec.Algorithm;
import dev.weir.rule.Rule;
import dev.weir.time.Clock;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass(name = "{0}, keyed: {1}")
@MethodSource("provideLimiterVariants")
class LocalRateLimiterTest extends RateLimiterContract {
  LocalRateLimiterTest(Algorithm algorithm, boolean keyed) {
    super(algorithm, keyed);
  }

  @Override
  protected Guard createLimiter(Rule rule, Clock clock, Guard previous) {
    return RateLimiter.of(
        rule.listGuards(RateLimitSpec.class).get(0), false, clock, (RateLimiter) previous);
  }
}
