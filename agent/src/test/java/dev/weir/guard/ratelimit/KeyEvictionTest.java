package dev.weir.guard.ratelimit;

import static dev.weir.testing.ManualClock.MINUTE;
import static dev.weir.testing.ManualClock.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.guard.GuardClient;
import dev.weir.guard.Permit;
import dev.weir.guard.ratelimit.RateLimitSpec.Algorithm;
import dev.weir.rule.PartitionSpec;
import dev.weir.rule.text.TextFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class KeyEvictionTest extends RateLimiterFixture {
  private static final int KEYS_PER_SECOND = 10_000;

  private final SplittableRandom random = new SplittableRandom(2);

  private void loadKeyedLimiter(Algorithm algorithm, String settings) {
    loadLimiter("per = arg.0, algorithm = " + TextFormat.formatEnum(algorithm) + ", " + settings);
  }

  private List<RateLimitAlgorithm> getLimitStates() {
    return ((KeyedRateLimiter) limiter).limitStates.copyStates();
  }

  /** Simulates one second in which every call has a new key. Returns how many were rejected. */
  private int floodWithNewKeys() {
    Permit permit = new Permit(0);
    int rejectedCount = 0;
    for (int i = 0; i < KEYS_PER_SECOND; i++) {
      clock.advance(SECOND / KEYS_PER_SECOND);
      permit.key = random.nextLong();
      rejectedCount += limiter.tryAcquire(permit) ? 0 : 1;
    }
    return rejectedCount;
  }

  /**
   * Periodically exhausts its limit, and counts admitted calls that a limiter without eviction
   * would reject.
   */
  private final class GreedyClient {
    private final GuardClient client;
    private final int intervalSeconds;
    private final RateLimitModel referenceModel = RateLimitModel.of(limiter.spec);
    private int admittedCount;
    private int excessCount;

    GreedyClient(int index) {
      client = createClient("abuser-" + index);
      intervalSeconds = 1 + index % 70;
    }

    void callIfDue(int second) {
      for (int callCount = second % intervalSeconds == 0 ? client.callUntilRejected() : 0;
          callCount > 0;
          callCount--) {
        admittedCount++;
        excessCount += referenceModel.getWaitNanos(clock.getNanos()) > 0 ? 1 : 0;
        referenceModel.consumeCall(clock.getNanos());
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void keyFloodGrantsNoExtraPermitsAdmitsNewKeysAndBoundsMemory(Algorithm algorithm) {
    loadKeyedLimiter(algorithm, "rate = 5/min");
    List<GreedyClient> greedyClients = new ArrayList<>();
    for (int i = 0; i < 280; i++) {
      greedyClients.add(new GreedyClient(i));
    }
    int durationSeconds = 130;
    int rejectedNewKeyCount = 0;
    for (int second = 0; second < durationSeconds; second++) {
      for (GreedyClient greedyClient : greedyClients) {
        greedyClient.callIfDue(second);
      }
      rejectedNewKeyCount += floodWithNewKeys();
    }
    assertThat(greedyClients)
        .allMatch(greedyClient -> greedyClient.admittedCount > 0 && greedyClient.excessCount == 0);
    assertThat(rejectedNewKeyCount).as("of 1,300,000").isLessThan(20);
    assertThat(getLimitStates().size())
        .isBetween(PartitionSpec.DEFAULT_MAX_KEYS / 2, PartitionSpec.DEFAULT_MAX_KEYS);
  }

  /** Throttles a key, then evicts it from a small table by adding keys with the same deficit. */
  private void throttleAndEvict(Algorithm algorithm) {
    loadKeyedLimiter(algorithm, "rate = 5/min, max-keys = 16");
    alice.callUntilRejected();
    for (int i = 0; i < 1000; i++) {
      clock.advance(SECOND / 1000);
      createClient("rival-" + i).callUntilRejected();
    }
    assertThat(getLimitStates())
        .hasSize(16)
        .noneMatch(limitState -> limitState.key == alice.createPermit().key);
  }

  @ParameterizedTest
  @EnumSource
  void evictedKeyStaysThrottledUntilRefilled(Algorithm algorithm) {
    throttleAndEvict(algorithm);
    alice.assertRejected();
    clock.advance(2 * MINUTE);
    assertThat(alice.tryCall()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void reloadPreservesDeficitOfEvictedKey(Algorithm algorithm) {
    throttleAndEvict(algorithm);
    loadKeyedLimiter(algorithm, "rate = 0/s, max-keys = 16");
    loadKeyedLimiter(algorithm, "rate = 5/day, max-keys = 16");
    clock.advance(5 * MINUTE);
    assertThat(alice.callUntilRejected()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void fullTableStillEnforcesLimit(Algorithm algorithm) {
    loadKeyedLimiter(algorithm, "rate = 5/min, max-keys = 100");
    floodWithNewKeys();
    assertThat(alice.attemptCalls(100)).isLessThanOrEqualTo(5);
  }
}
