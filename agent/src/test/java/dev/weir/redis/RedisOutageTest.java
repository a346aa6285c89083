package dev.weir.redis;

import static dev.weir.event.Event.Kind.REDIS_BACK;
import static dev.weir.event.Event.Kind.REDIS_LOST;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.event.HealthStatus;
import dev.weir.testing.ConcurrentRunner;
import dev.weir.testing.ManualClock;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Call results while Redis is down, unresponsive or returning errors, and after it recovers. */
class RedisOutageTest extends RedisFixture {
  private static final String LIMIT_OF_HUNDRED =
      formatSharedLimit("rate = 100/3650day, per = arg.0");

  private static void awaitOutage(AgentInstance node) {
    Awaits.waitUntil("Redis is unreachable", () -> !node.isRedisReachable());
  }

  private static long getParkCount() {
    return ManagementFactory.getThreadMXBean()
        .getThreadInfo(Thread.currentThread().getId())
        .getWaitedCount();
  }

  @Test
  void unresponsiveRedisDelaysOnlyCallsAlreadyWaiting() throws Exception {
    AgentInstance node =
        startNode(
            formatRedisSettings(redis.getUrl(), "timeout = 300ms, on-failure = allow"),
            LIMIT_OF_HUNDRED);
    node.awaitRedis();
    redis.suspendProcess();
    assertThat(ConcurrentRunner.runAndSum(4, thread -> node.attemptCalls("early" + thread, 1)))
        .isEqualTo(4);
    long parkCountBefore = getParkCount();
    for (int i = 0; i < 500; i++) {
      assertThat(node.attemptCall("late" + i)).isNull();
    }
    assertThat(getParkCount() - parkCountBefore).as("waits of 500 calls").isLessThan(5);
    redis.resumeProcess();
    node.awaitRedis();
  }

  @Test
  void slowRedisCausesOnlyOneTimeout() throws Exception {
    DelayingProxy proxy = closeAfterTest(new DelayingProxy(redis.port));
    AgentInstance node =
        startNode(
            formatRedisSettings(proxy.getUrl(), "timeout = 200ms, on-failure = allow"),
            LIMIT_OF_HUNDRED);
    node.awaitRedis();
    proxy.delayMillis = 300;
    // A busy machine may stretch the timeout past the delay.
    awaitOutage(node);
    int initialResponseCount = proxy.getResponseCount();
    long parkCount = 0;
    for (int i = 0; proxy.getResponseCount() < initialResponseCount + 4; i++) {
      long parkCountBefore = getParkCount();
      assertThat(node.attemptCall("late" + i)).isNull();
      parkCount += getParkCount() - parkCountBefore;
      Thread.sleep(5);
    }
    assertThat(parkCount).as("waits while four probes got late responses").isLessThan(5);
    proxy.delayMillis = 0;
    node.awaitRedis();
  }

  @Test
  void queuedCallWaitsUntilRecoveryWithOnFailureReject() throws Exception {
    redis.kill();
    AgentInstance node =
        startNode(
            formatRedisSettings(redis.getUrl(), LONG_TIMEOUT + ", on-failure = reject"),
            formatSharedLimit("rate = 1/day, wait = forever"));
    CompletableFuture<Integer> admitted =
        CompletableFuture.supplyAsync(() -> node.attemptCalls("", 1));
    assertThatThrownBy(() -> admitted.get(300, MILLISECONDS)).isInstanceOf(TimeoutException.class);
    redis.start();
    assertThat(admitted.get()).isOne();
    assertThat(redis.getLimitKeys("weir")).hasSize(1);
  }

  @Test
  void outageAndRecoveryAreEachReportedOnce() throws IOException {
    AgentInstance node = startNode(LIMIT_OF_HUNDRED);
    redis.kill();
    node.attemptCalls("alice", 50);
    Awaits.waitUntil(
        "the Redis state is DOWN",
        () -> HealthStatus.getRedisState() == HealthStatus.RedisState.DOWN);
    node.attemptCalls("bob", 50);
    redis.start();
    Awaits.waitUntil(
        "the recovery is reported", () -> !getEventMessages(REDIS_BACK, redis.port).isEmpty());
    assertThat(node.isRedisReachable()).isTrue();
    assertThat(HealthStatus.getRedisState()).isEqualTo(HealthStatus.RedisState.UP);
    assertThat(getEventMessages(REDIS_LOST, redis.port))
        .singleElement()
        .asString()
        .contains("= local");
    assertThat(getEventMessages(REDIS_BACK, redis.port)).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"on-failure = allow, 200", "on-failure = reject, 0", "instances = 4, 25"})
  void appliesOnFailurePolicyIfRedisWasNeverReachable(String policy, int expectedAdmitted) {
    redis.kill();
    assertThat(
            startNode(formatRedisSettings(redis.getUrl(), policy), LIMIT_OF_HUNDRED)
                .attemptCalls("alice", 200))
        .isEqualTo(expectedAdmitted);
  }

  @Test
  void rejectionMessageReportsRedisOutage() {
    redis.kill();
    AgentInstance node =
        startNode(
            formatRedisSettings(redis.getUrl(), "on-failure = reject"),
            formatSharedLimit("rate = 1/day"));
    assertThat(node.attemptCall("").getMessage())
        .endsWith("Redis is unreachable, and on-failure = reject");
    node.reload(
        formatRedisSettings(redis.getUrl(), "on-failure = local"),
        formatSharedLimit("rate = 1/day"));
    assertThat(node.attemptCall("")).isNull();
    assertThat(node.attemptCall("").getMessage())
        .contains("this JVM's share of the limit of 1/day");
  }

  @ParameterizedTest
  @ValueSource(strings = {"token-bucket", "fixed-window", "sliding-window"})
  void fallbackQuotaIsProportionalToEachJvmsUsage(String algorithm) {
    String guards = formatSharedLimit("rate = 1000/3650day, algorithm = " + algorithm);
    AgentInstance busyNode = startNode(guards);
    AgentInstance lowTrafficNode = startNode(guards);
    for (int iteration = 0; iteration < 100; iteration++) {
      busyNode.attemptCalls("", 4);
      lowTrafficNode.attemptCalls("", 1);
    }
    redis.kill();
    assertThat(busyNode.attemptCalls("", 1000)).isBetween(390, 410);
    assertThat(lowTrafficNode.attemptCalls("", 1000)).isBetween(90, 110);
  }

  @Test
  void fallbackQuotaRefillsAtItsFractionOfRate() {
    redis.kill();
    ManualClock clock = new ManualClock();
    AgentInstance node =
        startNode(
            clock,
            formatRedisSettings(redis.getUrl(), "instances = 10"),
            formatSharedLimit("rate = 5/min"));
    int admittedCount = 0;
    for (int second = 0; second < 1200; second++) {
      admittedCount += node.attemptCalls("", 2);
      clock.advance(ManualClock.SECOND);
    }
    assertThat(admittedCount).isEqualTo(10);
  }

  @Test
  void keyFirstSeenDuringOutageIsDividedAmongLiveJvms() {
    for (int other = 0; other < 3; other++) {
      startNode(LIMIT_OF_HUNDRED).attemptCalls("bob", 1);
    }
    AgentInstance lastNode = startNode(LIMIT_OF_HUNDRED);
    Awaits.waitUntil(
        "all four instances are counted", () -> lastNode.store.getInstanceCount() == 4);
    redis.kill();
    assertThat(lastNode.attemptCalls("alice", 200)).isEqualTo(25);
  }

  @Test
  void restartedRedisReceivesUsageFromBeforeAndDuringOutage() throws IOException {
    AgentInstance node = startNode(LIMIT_OF_HUNDRED);
    node.attemptCalls("alice", 30);
    redis.kill();
    assertThat(node.attemptCalls("alice", 20)).isEqualTo(20);
    redis.start();
    node.awaitRedis();
    assertThat(node.attemptCalls("alice", 1)).isOne();
    assertThat(startNode(LIMIT_OF_HUNDRED).attemptCalls("alice", 200)).isEqualTo(49);
  }

  @Test
  void exhaustingSmallFallbackQuotaDoesNotEmptySharedBucket() throws IOException {
    redis.kill();
    AgentInstance node =
        startNode(
            formatRedisSettings(redis.getUrl(), LONG_TIMEOUT + ", instances = 10"),
            formatSharedLimit("rate = 5/3650day"));
    assertThat(node.attemptCalls("", 5)).isOne();
    redis.start();
    node.awaitRedis();
    assertThat(node.attemptCalls("", 9)).isEqualTo(4);
  }

  @Test
  void keyFloodDuringOutageDoesNotResetThrottledKey() {
    redis.kill();
    AgentInstance node = startNode(formatSharedLimit("rate = 3/day, per = arg.0, max-keys = 20"));
    assertThat(node.attemptCalls("abuser", 9)).isEqualTo(3);
    for (int key = 0; key < 500; key++) {
      node.attemptCalls("key" + key, 3);
    }
    assertThat(node.attemptCalls("abuser", 9)).isZero();
  }

  @Test
  void redisWriteErrorCountsAsOutage() {
    AgentInstance node =
        startNode(
            formatRedisSettings(redis.getUrl(), LONG_TIMEOUT + ", on-failure = reject"),
            LIMIT_OF_HUNDRED);
    redis.executeCommand("CONFIG", "SET", "maxmemory", "1");
    awaitOutage(node);
    Awaits.waitUntil(
        "the outage is reported", () -> !getEventMessages(REDIS_LOST, redis.port).isEmpty());
    assertThat(getEventMessages(REDIS_LOST, redis.port)).singleElement().asString().contains("OOM");
    redis.executeCommand("CONFIG", "SET", "maxmemory", "0");
    node.awaitRedis();
  }
}
