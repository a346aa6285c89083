package dev.weir.adapter.apache;

import dev.weir.adapter.spi.WeakIdentityMap;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/** Lets the join points of an asynchronous exchange find its attempt from any thread. */
public final class AsyncExchangeRegistry {
  /**
   * The values are weak because an attempt state refers to its exchange. The exchange's consumer
   * keeps the state reachable.
   */
  private static final WeakIdentityMap<WeakReference<ApacheAttemptState>> STATE_BY_EXCHANGE =
      new WeakIdentityMap<>();

  private AsyncExchangeRegistry() {}

  /** Returns {@code exchange}. */
  public static @Nullable Object registerExchange(
      ApacheAttemptState attemptState, @Nullable Object exchange) {
    if (exchange != null) {
      attemptState.markExchangeRegistered();
      STATE_BY_EXCHANGE.put(exchange, new WeakReference<>(attemptState));
    }
    return exchange;
  }

  public static @Nullable ApacheAttemptState findAttemptState(@Nullable Object exchange) {
    WeakReference<ApacheAttemptState> reference =
        exchange == null || STATE_BY_EXCHANGE.isEmpty() ? null : STATE_BY_EXCHANGE.get(exchange);
    return reference == null ? null : reference.get();
  }

  static @Nullable ApacheAttemptState removeAttemptState(@Nullable Object exchange) {
    WeakReference<ApacheAttemptState> reference =
        exchange == null ? null : STATE_BY_EXCHANGE.remove(exchange);
    return reference == null ? null : reference.get();
  }
}
