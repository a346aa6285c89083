package dev.weir.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Waits for a condition that a server or another thread establishes. The timeout only ends a
 * failing test.
 */
final class Awaits {
  private Awaits() {}

  static void waitUntil(String description, BooleanSupplier condition) {
    waitUntil(() -> description, condition);
  }

  static void waitUntil(Supplier<String> description, BooleanSupplier condition) {
    await()
        .atMost(Duration.ofSeconds(40))
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .untilAsserted(() -> assertThat(condition.getAsBoolean()).as(description).isTrue());
  }
}
