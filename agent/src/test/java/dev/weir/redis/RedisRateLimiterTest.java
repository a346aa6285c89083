package dev.weir.redis;

import dev.weir.guard.Guard;
import dev.weir.guard.ratelimit.RateLimitSpec.Algorithm;
import dev.weir.guard.ratelimit.RateLimiter;
import dev.weir.guard.ratelimit.RateLimiterContract;
import dev.weir.rule.Rule;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass(name = "{0}, keyed: {1}")
@MethodSource("provideLimiterVariants")
class RedisRateLimiterTest extends RateLimiterContract {
  private static RedisServer redis;

  private ManualClockRedisStore store;

  RedisRateLimiterTest(Algorithm algorithm, boolean keyed) {
    super(algorithm, keyed);
  }

  @BeforeAll
  static void startRedis(@TempDir Path directory) throws IOException {
    redis = RedisServer.startDefault(directory);
  }

  @AfterAll
  static void stopRedis() {
    if (redis != null) {
      redis.close();
    }
  }

  @AfterEach
  void closeStoreAndAssertNoFailure() {
    store.close();
  }

  @Override
  protected long getClockResolutionNanos() {
    return 1000;
  }

  @Override
  protected Guard createLimiter(Rule rule, Clock clock, Guard previous) {
    if (store == null) {
      store = new ManualClockRedisStore(redis, clock);
    }
    return store.createLimiter(rule, false, (RateLimiter) previous);
  }
}
