package dev.weir.harness;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.awaitility.core.ThrowingRunnable;

/**
 * Polls for a condition that another thread or JVM makes true. Only a failing test reaches the
 * timeout.
 */
public final class Awaits {
  static final Duration TIMEOUT = Duration.ofSeconds(30);

  private Awaits() {}

  public static void waitUntil(ThrowingRunnable assertion) {
    await()
        .atMost(TIMEOUT)
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .untilAsserted(assertion);
  }
}
