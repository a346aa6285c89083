package dev.weir.redis;

import dev.weir.engine.Engine;
import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.admission.Rejection;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.method.MethodCallAttributes;
import dev.weir.engine.method.MethodTarget;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.rule.RuleSet;
import dev.weir.rule.match.MethodSignature;
import dev.weir.testing.TestRules;
import dev.weir.time.AgentScheduler;
import dev.weir.time.Clock;
import java.util.List;
import java.util.Objects;
import java.util.UUID;

/** Simulates one JVM: an engine with its own connections to Redis. */
final class AgentInstance implements AutoCloseable {
  private static final AgentScheduler SCHEDULER = new AgentScheduler();
  private static final List<MethodSignature> BUY =
      List.of(new MethodSignature("app.Shop", "buy", List.of()));
  private static final List<MethodSignature> PING =
      List.of(new MethodSignature("app.Shop", "ping", List.of()));

  final RedisRateLimitStore store;

  private final Engine engine;
  private String redisSettings;

  /**
   * {@code redisSettings} must contain a URL. Returns once connecting to it has succeeded or
   * failed.
   */
  AgentInstance(Clock clock, String redisSettings, String guards) {
    this.redisSettings = redisSettings;
    engine = new Engine(clock, SCHEDULER);
    store = RedisRateLimitStore.startForEngine(engine, parseRules(guards).redis);
    reload(guards);
  }

  private RuleSet parseRules(String guards) {
    if (!redisSettings.contains("url = ")) {
      throw new IllegalArgumentException("the default Redis is not the test's own");
    }
    return TestRules.parseFile(
        """
        redis { %s }
        rules {
          buying { method = "app.Shop.buy", %s }
          pinging { method = "app.Shop.ping", limit { rate = 1/min, per = arg.0, shared = true } }
        }
        """
            .formatted(redisSettings, guards));
  }

  void reload(String newRedisSettings, String guards) {
    redisSettings = newRedisSettings;
    reload(guards);
  }

  void reload(String guards) {
    RuleSet rules = parseRules(guards);
    store.configure(Objects.requireNonNull(rules.redis));
    store.awaitConnectionAttempt(40_000);
    engine.applyRules(rules);
  }

  /**
   * Returns the rejection, or null if the call was admitted. An admitted call ends with {@code
   * thrown}, which may be null.
   */
  Rejection attemptCall(String key, Exception thrown) {
    ThreadContext threadContext = ThreadContext.current();
    CallAttributes attributes = new MethodCallAttributes(threadContext, BUY, new Object[] {key});
    CallPermits call =
        CallPermits.open(
            threadContext, MethodTarget.matchMethod(engine.getRules(), BUY), attributes);
    Rejection rejection = call.admit(attributes);
    if (rejection == null) {
      call.end(null, thrown);
    }
    return rejection;
  }

  Rejection attemptCall(String key) {
    return attemptCall(key, null);
  }

  /** Returns how many of {@code callCount} sequential calls are admitted. */
  int attemptCalls(String key, int callCount) {
    int admittedCount = 0;
    for (int i = 0; i < callCount; i++) {
      admittedCount += attemptCall(key) == null ? 1 : 0;
    }
    return admittedCount;
  }

  /** Whether Redis decides for a new key. */
  boolean isRedisReachable() {
    Object[] key = {UUID.randomUUID().toString()};
    ThreadContext threadContext = ThreadContext.current();
    CallAttributes attributes = new MethodCallAttributes(threadContext, PING, key);
    CallPermits firstCall =
        CallPermits.open(
            threadContext, MethodTarget.matchMethod(engine.getRules(), PING), attributes);
    Rejection rejection = firstCall.admit(attributes);
    if (rejection == null) {
      firstCall.end(null, null);
      CallPermits secondCall =
          CallPermits.open(
              threadContext, MethodTarget.matchMethod(engine.getRules(), PING), attributes);
      rejection = secondCall.admit(attributes);
      if (rejection == null) {
        secondCall.end(null, null);
      }
    }
    return rejection != null && rejection.getMessage().contains("shared limit");
  }

  void awaitRedis() {
    Awaits.waitUntil("Redis decides again", this::isRedisReachable);
  }

  @Override
  public void close() {
    store.stop();
  }
}
