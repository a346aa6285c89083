package dev.weir.guard.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.guard.Guard;
import dev.weir.guard.GuardClient;
import dev.weir.guard.ratelimit.RateLimitSpec.Algorithm;
import dev.weir.rule.Rule;
import dev.weir.rule.text.TextFormat;
import dev.weir.testing.ManualClock;
import dev.weir.testing.TestRules;
import dev.weir.time.Clock;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;

/** One kind of limiter on a manual clock, for the contracts to load and call. */
public abstract class RateLimiterContractBase {
  final Algorithm algorithm;
  final boolean keyed;
  final ManualClock clock = new ManualClock();
  volatile Guard limiter;
  final GuardClient client = createClient("alice", 0);

  RateLimiterContractBase(Algorithm algorithm, boolean keyed) {
    this.algorithm = algorithm;
    this.keyed = keyed;
  }

  /**
   * Creates the limiter for the only limit of {@code rule}. {@code previous} is the limiter that a
   * reload replaces, or null.
   */
  protected abstract Guard createLimiter(Rule rule, Clock clock, Guard previous);

  /** Returns the resolution of the clock that the limiter's state uses. */
  protected long getClockResolutionNanos() {
    return 1;
  }

  protected static Stream<Arguments> provideLimiterVariants() {
    return Arrays.stream(Algorithm.values())
        .flatMap(
            algorithm -> Stream.of(Arguments.of(algorithm, false), Arguments.of(algorithm, true)));
  }

  GuardClient createClient(String name, int stripe) {
    return new GuardClient(() -> limiter, name, stripe);
  }

  void loadLimiter(String settings) {
    loadLimiter(algorithm, settings);
  }

  void loadLimiter(Algorithm limitAlgorithm, String settings) {
    String text =
        "limit { algorithm = %s, %s%s }"
            .formatted(
                TextFormat.formatEnum(limitAlgorithm), settings, keyed ? ", per = arg.0" : "");
    limiter = createLimiter(TestRules.parseMethodRule(text), clock, limiter);
  }

  /** Returns how many calls a full limit of {@code callsPerPeriod} admits at once. */
  int getExpectedBurst(int callsPerPeriod) {
    return algorithm == Algorithm.LEAKY_BUCKET ? 1 : callsPerPeriod;
  }

  /**
   * Retries after each rejection's retry delay, and returns the calls admitted within {@code
   * durationNanos}.
   */
  int callGreedilyFor(long durationNanos) {
    long endNanos = clock.getNanos() + durationNanos;
    int admittedCount = 0;
    while (clock.getNanos() < endNanos) {
      admittedCount += client.callUntilRejected();
      long waitNanos = client.assertRejected().retryAfterNanos;
      assertThat(waitNanos).isPositive();
      clock.advance(Math.min(waitNanos, endNanos - clock.getNanos()));
    }
    return admittedCount;
  }
}
