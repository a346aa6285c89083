package dev.weir.redis;

import static dev.weir.event.Event.Kind.REDIS_LOST;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class RedisSentinelTest extends RedisFixture {
  private static final String LIMIT_OF_TEN = formatSharedLimit("rate = 10/3650day, per = arg.0");

  private RedisServer startSentinel(String extraSettings) throws IOException {
    String settings =
        """
        sentinel monitor shop 127.0.0.1 %d 1
        sentinel down-after-milliseconds shop 1500
        sentinel failover-timeout shop 3000
        %s
        """;
    return closeAfterTest(
        new RedisServer(directory, settings.formatted(redis.port, extraSettings), "--sentinel"));
  }

  @Test
  void failoverPreservesReplicatedState() throws IOException {
    RedisServer replica = closeAfterTest(RedisServer.startDefault(directory));
    replica.executeCommand("REPLICAOF", "127.0.0.1", Integer.toString(redis.port));
    replica.awaitReplicationLink();
    RedisServer sentinel = startSentinel("");
    RedisServer stoppedServer = closeAfterTest(RedisServer.startDefault(directory));
    stoppedServer.kill();
    String url =
        "redis-sentinel://%s,%s/shop".formatted(stoppedServer.getAddress(), sentinel.getAddress());
    AgentInstance node = startNode(formatRedisSettings(url, LONG_TIMEOUT), LIMIT_OF_TEN);
    assertThat(node.attemptCalls("alice", 4)).isEqualTo(4);
    Awaits.waitUntil(
        "the Sentinel knows a replica that has all four calls",
        () ->
            sentinel
                    .executeCommand("SENTINEL", "REPLICAS", "shop")
                    .toString()
                    .contains("link-status, ok")
                && redis.getLimitKeys("weir").stream()
                    .allMatch(key ->
                        redis
                            .executeCommand("GET", key)
                            .equals(replica.executeCommand("GET", key))));

    redis.kill();
    node.awaitRedis();
    assertThat(replica.executeCommand("ROLE").toString()).startsWith("[master");
    assertThat(node.attemptCalls("alice", 20)).isEqualTo(6);
  }

  @Test
  void usesSentinelCredentialsAndToleratesSentinelLossAfterDiscovery() throws IOException {
    RedisServer sentinel =
        startSentinel("user default off\nuser weir on >watch +sentinel|get-master-addr-by-name");
    String url = "redis-sentinel://" + sentinel.getAddress() + "/shop";
    assertThat(startNode(formatRedisSettings(url, LONG_TIMEOUT), LIMIT_OF_TEN).isRedisReachable())
        .isFalse();
    AgentInstance node =
        startNode(
            formatRedisSettings(
                url, LONG_TIMEOUT + ", sentinel-user = weir, sentinel-password = watch"),
            LIMIT_OF_TEN);
    sentinel.kill();
    assertThat(node.isRedisReachable()).isTrue();
  }

  @Test
  void reportsUnknownMaster() throws IOException {
    RedisServer sentinel = startSentinel("");
    startNode(
        formatRedisSettings("redis-sentinel://" + sentinel.getAddress() + "/shpo", LONG_TIMEOUT),
        LIMIT_OF_TEN);
    assertThat(getEventMessages(REDIS_LOST, sentinel.port).get(0))
        .contains("has no master named shpo");
  }
}
