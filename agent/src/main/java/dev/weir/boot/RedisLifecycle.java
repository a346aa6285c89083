package dev.weir.boot;

import dev.weir.engine.Engine;
import dev.weir.redis.RedisRateLimitStore;
import dev.weir.rule.settings.RedisSpec;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the Redis connection in sync with the rules. No Redis class is loaded until a rule needs
 * it.
 */
final class RedisLifecycle {
  /** Maximum time that a reload waits for the connection, so that the first calls can use Redis. */
  private static final long CONNECT_WAIT_MILLIS = 400;

  private final Engine engine;
  private @Nullable RedisRateLimitStore store;
  private boolean isInUse;

  RedisLifecycle(Engine engine) {
    this.engine = engine;
  }

  /** Starts connecting without blocking. */
  void configure(@Nullable RedisSpec settings) {
    isInUse = settings != null;
    if (settings != null && store == null) {
      store = RedisRateLimitStore.startForEngine(engine, settings);
    } else if (settings != null && store != null) {
      store.configure(settings);
    }
  }

  void awaitConnection() {
    if (store != null && isInUse) {
      store.awaitConnectionAttempt(CONNECT_WAIT_MILLIS);
    }
  }

  /** Call after the previous rules, which may have needed Redis, are deactivated. */
  void disconnectIfUnused() {
    if (store != null && !isInUse) {
      store.configure(null);
    }
  }
}
