package dev.weir.redis;

import static dev.weir.testing.ManualClock.DAY;
import static dev.weir.testing.ManualClock.MINUTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.admission.Rejection;
import dev.weir.testing.ConcurrentRunner;
import dev.weir.testing.ManualClock;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several JVMs' engines on one healthy Redis, on its real clock. */
class DistributedRateLimitTest extends RedisFixture {
  private static final String LIMIT_OF_TEN = formatSharedLimit("rate = 10/3650day, per = arg.0");

  private List<AgentInstance> startNodes(int nodeCount, String guards) {
    return Stream.generate(() -> startNode(guards)).limit(nodeCount).toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"token-bucket", "fixed-window", "sliding-window"})
  void lowRateLimitIsExactAcrossConcurrentJvms(String algorithm) throws Exception {
    List<AgentInstance> nodes =
        startNodes(3, formatSharedLimit("rate = 150/3650day, algorithm = " + algorithm));
    assertThat(ConcurrentRunner.runAndSum(6, thread -> nodes.get(thread % 3).attemptCalls("", 100)))
        .isEqualTo(150);
  }

  @Test
  void concurrentCallsOnOneKeyRunOneScriptEach() throws Exception {
    AgentInstance node = startNode(formatSharedLimit("rate = 1000/3650day"));
    node.attemptCall("");
    long scriptCallsBefore = redis.getScriptCallCount();
    assertThat(ConcurrentRunner.runAndSum(300, thread -> node.attemptCalls("", 1))).isEqualTo(300);
    assertThat(redis.getScriptCallCount() - scriptCallsBefore).isEqualTo(300);
  }

  @Test
  void jvmClockSkewDoesNotRefillLimit() {
    String guards = formatSharedLimit("rate = 10/day");
    ManualClock skewedClock = new ManualClock();
    skewedClock.advance(400 * DAY);
    AgentInstance skewedNode =
        startNode(skewedClock, formatRedisSettings(redis.getUrl(), LONG_TIMEOUT), guards);
    AgentInstance normalNode = startNode(guards);
    int admittedCount = 0;
    for (int iteration = 0; iteration < 20; iteration++) {
      skewedClock.advance(DAY);
      admittedCount += skewedNode.attemptCalls("", 2) + normalNode.attemptCalls("", 2);
    }
    assertThat(admittedCount).isEqualTo(10);
  }

  @ParameterizedTest
  @ValueSource(strings = {"token-bucket", "leaky-bucket", "fixed-window", "sliding-window"})
  void keyTtlExceedsDeficitAndIsBounded(String algorithm) {
    AgentInstance node = startNode(formatSharedLimit("rate = 100/ms, algorithm = " + algorithm));
    String key = "weir:v1:buying:1ms:all";
    Awaits.waitUntil(
        "the key's TTL exceeds 500 ms",
        () -> node.attemptCall("") == null && (Long) redis.executeCommand("PTTL", key) > 500);
    assertThat((Long) redis.executeCommand("PTTL", key)).isLessThanOrEqualTo(1001);
    node.reload(formatSharedLimit("rate = 1/3650day, algorithm = " + algorithm));
    node.attemptCalls("", 2);
    assertThat((Long) redis.executeCommand("PTTL", "weir:v1:buying:3650day:all"))
        .isBetween(MINUTE / 1_000_000, 3651 * DAY / 1_000_000);
    Awaits.waitUntil(
        "the member set exists",
        () -> (Long) redis.executeCommand("EXISTS", "weir:v1:members") == 1);
    assertThat((Long) redis.executeCommand("PTTL", "weir:v1:members")).isBetween(1L, 5000L);
  }

  @Test
  void keyContainsVersionAndDeterministicDigest() {
    startNode(LIMIT_OF_TEN).attemptCall("sk-live-secret");
    // The first 18 bytes of the SHA-256 of "arg.0" and the key, each after its length.
    assertThat(redis.getLimitKeys("weir"))
        .containsExactly("weir:v1:buying:3650day:1xHzQqcHLdlfqWvxP9Gylv8_");
  }

  @Test
  void keysNamespacesAndDatabasesAreIsolated() {
    AgentInstance node = startNode(LIMIT_OF_TEN);
    assertThat(node.attemptCalls("alice", 20)).isEqualTo(10);
    assertThat(node.attemptCalls("bob", 20)).isEqualTo(10);
    assertThat(node.attemptCalls(null, 20)).isEqualTo(10);
    assertThat(startNode(LIMIT_OF_TEN).attemptCalls("alice", 20)).isZero();
    assertThat(
            startNode(
                    formatRedisSettings(redis.getUrl(), LONG_TIMEOUT + ", namespace = b"),
                    LIMIT_OF_TEN)
                .attemptCalls("alice", 20))
        .isEqualTo(10);
    assertThat(
            startNode(formatRedisSettings(redis.getUrl() + "/3", LONG_TIMEOUT), LIMIT_OF_TEN)
                .attemptCalls("alice", 20))
        .isEqualTo(10);
  }

  @Test
  void eachTierHasItsOwnRate() {
    List<AgentInstance> nodes =
        startNodes(
            2,
            formatSharedLimit(
                """
                rate = 2/day, per = arg.0, cost = 2
                tiers { gold { keys = ["big-*"], rate = 12/day }, staff { keys = [us], rate = unlimited } }
                """));
    assertThat(nodes.get(0).attemptCalls("big-1", 4) + nodes.get(1).attemptCalls("big-1", 4))
        .isEqualTo(6);
    assertThat(nodes.get(0).attemptCalls("small", 4) + nodes.get(1).attemptCalls("small", 4))
        .isOne();
    assertThat(nodes.get(0).attemptCalls("us", 50)).isEqualTo(50);
    assertThat(redis.getLimitKeys("weir")).hasSize(2);
  }

  @Test
  void countFailuresIsSharedAcrossJvms() {
    List<AgentInstance> nodes = startNodes(2, formatSharedLimit("rate = 3/day, count = failures"));
    assertThat(nodes.get(0).attemptCalls("", 20)).isEqualTo(20);
    assertThat(nodes.get(0).attemptCall("", new IOException())).isNull();
    assertThat(nodes.get(1).attemptCall("", new IOException())).isNull();
    assertThat(nodes.get(0).attemptCall("", new IOException())).isNull();
    assertThat(nodes.get(1).attemptCall("")).isNotNull();
  }

  @Test
  void callRejectedByAnyLimitIsChargedToNone() {
    String unkeyedLimit = "{ rate = 10/3650day, shared = true }";
    AgentInstance node =
        startNode(
            "limit = [%s, { rate = 4/day, per = arg.0, shared = true }, { rate = 1/day, per = arg.0 }]"
                .formatted(unkeyedLimit));
    assertThat(node.attemptCalls("alice", 30)).isOne();
    assertThat(startNode("limit = " + unkeyedLimit).attemptCalls("", 30)).isEqualTo(9);
    assertThat(node.attemptCalls("bob", 30)).isZero();
    node.reload("limit = [{ rate = 4/day, per = arg.0, shared = true }]");
    assertThat(node.attemptCalls("alice", 30)).isEqualTo(3);
    assertThat(node.attemptCalls("bob", 30)).isEqualTo(4);
  }

  @Test
  void waitersOnSeveralJvmsAreSpacedByTheSharedRate() throws Exception {
    List<AgentInstance> nodes =
        startNodes(2, formatSharedLimit("rate = 50/s, algorithm = leaky-bucket, wait = forever"));
    long startNanos = System.nanoTime();
    assertThat(ConcurrentRunner.runAndSum(4, thread -> nodes.get(thread % 2).attemptCalls("", 5)))
        .isEqualTo(20);
    assertThat(System.nanoTime() - startNanos).isGreaterThan(18 * 20 * ManualClock.MILLI);
  }

  @Test
  void callThatWouldExceedMaxWaitIsRejectedImmediately() {
    List<AgentInstance> nodes = startNodes(2, formatSharedLimit("rate = 1/day, wait = 1h"));
    assertThat(nodes.get(0).attemptCall("")).isNull();
    Rejection rejection = nodes.get(1).attemptCall("");
    assertThat(rejection.getMessage())
        .contains("shared limit of 1/day reached", "exceeds the wait of 1h");
    assertThat(rejection.getRetryAfterNanos()).isBetween(DAY - 5 * MINUTE, DAY);
  }

  @Test
  void highRateLimitSendsFewRedisRequests() {
    AgentInstance node =
        startNode(
            new ManualClock(),
            formatRedisSettings(redis.getUrl(), LONG_TIMEOUT),
            formatSharedLimit("rate = 10000000/s"));
    assertThat(node.attemptCalls("", 100_000)).isEqualTo(100_000);
    assertThat(redis.getScriptCallCount()).isLessThan(100);
  }

  @Test
  void cachedRejectionAvoidsRedisRequests() {
    AgentInstance node =
        startNode(
            new ManualClock(), formatRedisSettings(redis.getUrl(), LONG_TIMEOUT), LIMIT_OF_TEN);
    assertThat(node.attemptCalls("alice", 10_000)).isEqualTo(10);
    assertThat(redis.getScriptCallCount()).isEqualTo(10);
  }

  @Test
  void unusedLeaseCallsAreReturned() {
    AgentInstance node =
        startNode(formatSharedLimit("rate = 60000000/h, algorithm = sliding-window"));
    String readLoggedCountScript = "return {struct.unpack('<d', redis.call('GET', KEYS[1]), 33)}";
    // On a loaded machine a lease may be returned too late to count, so one exact burst is
    // sufficient.
    Awaits.waitUntil(
        "a burst that is charged exactly",
        () -> {
          redis.executeCommand("DEL", "weir:v1:buying:1h:all");
          long scriptCallsBefore = redis.getScriptCallCount();
          node.attemptCalls("", 50);
          long scriptCallsAfter = redis.getScriptCallCount();
          LockSupport.parkNanos(300 * ManualClock.MILLI);
          List<?> count =
              (List<?>)
                  redis.executeCommand("EVAL", readLoggedCountScript, "1", "weir:v1:buying:1h:all");
          return scriptCallsAfter - scriptCallsBefore < 50 && count.get(0).equals(50L);
        });
  }

  @Test
  void storedStateIsConvertedImmediatelyWhenLimitChanges() {
    startNode(LIMIT_OF_TEN).attemptCalls("alice", 4);
    assertThat(
            startNode(formatSharedLimit("rate = 50/3650day, per = arg.0"))
                .attemptCalls("alice", 99))
        .isEqualTo(30);
  }

  @Test
  void periodChangePropagatesUsedFractionToOtherJvms() {
    AgentInstance firstNode = startNode(LIMIT_OF_TEN);
    firstNode.attemptCalls("alice", 4);
    String newLimit = formatSharedLimit("rate = 50/3000day, per = arg.0");
    firstNode.reload(newLimit);
    firstNode.awaitRedis();
    assertThat(startNode(newLimit).attemptCalls("alice", 99)).isEqualTo(30);
  }

  @Test
  void addingLimitPreservesStateOfOtherLimits() {
    String existingLimit = "{ rate = 10/3000day, shared = true }";
    startNode("limit = " + existingLimit).attemptCalls("", 4);
    AgentInstance reloadedNode =
        startNode("limit = [{ rate = 7/3650day, shared = true }, " + existingLimit + "]");
    assertThat(reloadedNode.attemptCalls("", 99)).isEqualTo(6);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", per = arg.0"})
  void togglingSharedGrantsNoNewBurst(String perSetting) {
    String localLimit = "limit { rate = 10/3650day" + perSetting + " }";
    AgentInstance node = startNode(localLimit);
    node.attemptCalls("alice", 4);
    node.reload(formatSharedLimit("rate = 10/3650day" + perSetting));
    assertThat(node.attemptCalls("alice", 3)).isEqualTo(3);
    assertThat(
            startNode(formatSharedLimit("rate = 10/3650day" + perSetting)).attemptCalls("alice", 9))
        .isEqualTo(3);
    node.reload(localLimit);
    assertThat(node.attemptCalls("alice", 9)).isEqualTo(3);
  }

  @Test
  void changingRedisAddressPreservesUsedFraction() throws IOException {
    RedisServer otherServer = closeAfterTest(RedisServer.startDefault(directory));
    AgentInstance node = startNode(LIMIT_OF_TEN);
    node.attemptCalls("alice", 4);
    node.reload(formatRedisSettings(otherServer.getUrl(), LONG_TIMEOUT), LIMIT_OF_TEN);
    assertThat(node.attemptCalls("alice", 20)).isEqualTo(6);
    assertThat(otherServer.getLimitKeys("weir")).hasSize(1);
    Awaits.waitUntil(
        "the old connection closes",
        () -> redis.executeCommand("INFO", "clients").toString().contains("connected_clients:1\r"));
  }

  @Test
  void survivesScriptFlush() throws Exception {
    AgentInstance node =
        startNode(
            formatRedisSettings(redis.getUrl(), LONG_TIMEOUT + ", on-failure = allow"),
            LIMIT_OF_TEN);
    node.attemptCalls("alice", 4);
    redis.executeCommand("SCRIPT", "FLUSH");
    assertThat(ConcurrentRunner.runAndSum(8, thread -> node.attemptCalls("alice", 5))).isEqualTo(6);
  }
}
