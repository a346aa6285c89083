package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableList;
import com.google.common.net.InetAddresses;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A token bucket for each client. It has a large burst and refills slowly, so no call is rejected,
 * but every key keeps a deficit and must be retained.
 */
final class KeyedLimit {
  static final String PEER = "Bucket4j behind Caffeine";

  private static final int REFILL_INTERVAL_SECONDS = 10;
  private static final int LARGE_BURST = 30_000_000;
  private static final int DEFAULT_MAX_KEYS = 100_000;

  private KeyedLimit() {}

  /** Returns a limit that each of {@code keyCount} clients has called once. */
  static Consumer<String> createPopulated(
      String library, int keyCount, IntFunction<String> keyGenerator) {
    Consumer<String> limit =
        createLimit(library, LARGE_BURST, Math.max(DEFAULT_MAX_KEYS, keyCount * 3 / 2));
    IntStream.range(0, keyCount).mapToObj(keyGenerator).forEach(limit);
    return limit;
  }

  static void verifyRejects(String library) {
    Consumer<String> limit = createLimit(library, 1, DEFAULT_MAX_KEYS);
    for (String client : ImmutableList.of(toIpAddress(1), toIpAddress(2))) {
      limit.accept(client);
      checkState(
          BenchmarkChecks.isRejected(() -> limit.accept(client)), "%s was not limited", client);
    }
  }

  /**
   * Returns a scattered IP address that is distinct for each {@code index}, because the multiplier
   * is odd.
   */
  static String toIpAddress(int index) {
    return InetAddresses.fromInteger(index * 0x9E3779B1).getHostAddress();
  }

  private static Consumer<String> createLimit(String library, int burst, int maxKeys) {
    if (library.equals(PEER)) {
      return Bucket4jPeer.createKeyedLimiter(
          Duration.ofSeconds(REFILL_INTERVAL_SECONDS), burst, maxKeys);
    }
    WeirRules.replaceRule(
        "serve",
        String.format(
            Locale.ROOT,
            "limit { rate = 1/%ds, burst = %d, per = arg.0, max-keys = %d }",
            REFILL_INTERVAL_SECONDS,
            burst,
            maxKeys));
    return App::serve;
  }
}
