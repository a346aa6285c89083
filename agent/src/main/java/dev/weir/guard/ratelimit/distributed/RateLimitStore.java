package dev.weir.guard.ratelimit.distributed;

import dev.weir.rule.settings.RedisSpec;
import org.jspecify.annotations.Nullable;

/** Stores the state of distributed limits for all JVMs. No method blocks or invokes a callback. */
public interface RateLimitStore {
  /**
   * Sends {@code request}; another thread then calls its {@link StoreRequest#onResponse}. Requests
   * for one key are processed in order. Returns false if the store is known to be unreachable.
   */
  boolean sendRequest(StoreRequest request);

  /** Called when {@code request} has had no response within the timeout. */
  void onTimeout(StoreRequest request);

  RedisSpec getSettings();

  /** Returns how many JVMs shared the store when it was last reached. */
  int getInstanceCount();

  /** Returns an object whose identity changes whenever requests start going to another store. */
  @Nullable Object getIdentity();
}
