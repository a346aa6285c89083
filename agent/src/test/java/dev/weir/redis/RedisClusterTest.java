package dev.weir.redis;

import static dev.weir.event.Event.Kind.REDIS_LOST;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.util.JedisClusterCRC16;

class RedisClusterTest extends RedisFixture {
  private static final String LIMIT_OF_TEN = formatSharedLimit("rate = 10/3650day, per = arg.0");
  private static final int SLOT_COUNT = 16384;

  private final List<RedisServer> servers = new ArrayList<>();

  /**
   * Starts {@code nodeCount} nodes, of which the first {@code masterCount} own equal ranges of the
   * slots.
   */
  private void startCluster(int masterCount, int nodeCount) throws IOException {
    for (int i = 0; i < nodeCount; i++) {
      int busPort = RedisServer.findFreePort();
      String settings =
          """
          cluster-enabled yes
          cluster-port %d
          cluster-node-timeout 2000
          cluster-replica-validity-factor 0
          cluster-require-full-coverage no
          repl-diskless-sync-delay 0
          """;
      RedisServer server = closeAfterTest(new RedisServer(directory, settings.formatted(busPort)));
      server.addDocumentedUser();
      server.executeCommand("CLUSTER", "SET-CONFIG-EPOCH", formatInt(i + 1));
      if (i < masterCount) {
        int lastSlot = (i + 1) * SLOT_COUNT / masterCount - 1;
        server.executeCommand(
            "CLUSTER",
            "ADDSLOTSRANGE",
            formatInt(i * SLOT_COUNT / masterCount),
            formatInt(lastSlot));
      }
      for (RedisServer existingServer : servers) {
        existingServer.executeCommand(
            "CLUSTER", "MEET", "127.0.0.1", formatInt(server.port), formatInt(busPort));
      }
      servers.add(server);
    }
    for (RedisServer server : servers) {
      Awaits.waitUntil(
          "all cluster slots are covered",
          () -> {
            String info = (String) server.executeCommand("CLUSTER", "INFO");
            return info.contains("state:ok") && info.contains("slots_ok:" + SLOT_COUNT);
          });
    }
  }

  private static String formatInt(int number) {
    return Integer.toString(number);
  }

  private static String getNodeId(RedisServer server) {
    return (String) server.executeCommand("CLUSTER", "MYID");
  }

  /**
   * Starts a node with {@code on-failure = allow}, which admits any call that Redis does not
   * decide.
   */
  private AgentInstance startFailOpenNode(String guards) {
    String url = "redis-cluster://weir:secret@" + servers.get(0).getAddress();
    return startNode(formatRedisSettings(url, LONG_TIMEOUT + ", on-failure = allow"), guards);
  }

  private static int attemptCallsOnKeys(AgentInstance node, String prefix, int callCount) {
    return IntStream.range(0, 40).map(key -> node.attemptCalls(prefix + key, callCount)).sum();
  }

  @Test
  void enforcesLimitsAcrossSlotsAndDuringSlotMigration() throws IOException {
    startCluster(2, 2);
    assertLimitsInDifferentSlotsAreEnforced();
    assertSlotMigrationPreservesUsage();
    startNode(formatRedisSettings(servers.get(0).getUrl(), LONG_TIMEOUT), LIMIT_OF_TEN)
        .attemptCalls("any", 1);
    startNode(formatRedisSettings(servers.get(1).getUrl(), LONG_TIMEOUT), LIMIT_OF_TEN)
        .attemptCalls("any", 1);
    assertThat(
            servers.stream().flatMap(server -> getEventMessages(REDIS_LOST, server.port).stream()))
        .anyMatch(text -> text.contains("write redis-cluster://"));
  }

  private void assertLimitsInDifferentSlotsAreEnforced() {
    AgentInstance node =
        startFailOpenNode(
            """
            limit = [{ rate = 3/day, per = arg.0, shared = true }, { rate = 100/3000day, shared = true }]
            """);
    assertThat(attemptCallsOnKeys(node, "key", 5)).isEqualTo(100);
    for (RedisServer server : servers) {
      assertThat(server.getLimitKeys("weir")).isNotEmpty();
      server.executeCommand("FLUSHALL");
    }
  }

  private void assertSlotMigrationPreservesUsage() {
    AgentInstance node = startFailOpenNode(LIMIT_OF_TEN);
    assertThat(node.attemptCalls("alice", 2)).isEqualTo(2);
    int ownerIndex = servers.get(0).getLimitKeys("weir").isEmpty() ? 1 : 0;
    RedisServer source = servers.get(ownerIndex);
    RedisServer target = servers.get(1 - ownerIndex);
    String key = source.getLimitKeys("weir").get(0);
    String slot = formatInt(JedisClusterCRC16.getSlot(key));

    target.executeCommand("CLUSTER", "SETSLOT", slot, "IMPORTING", getNodeId(source));
    source.executeCommand("CLUSTER", "SETSLOT", slot, "MIGRATING", getNodeId(target));
    assertThat(node.attemptCalls("alice", 2)).isEqualTo(2);
    source.executeCommand("MIGRATE", "127.0.0.1", formatInt(target.port), key, "0", "30000");
    target.executeCommand("SCRIPT", "FLUSH");
    assertThat(node.attemptCalls("alice", 2)).as("by ASK").isEqualTo(2);
    target.executeCommand("CLUSTER", "SETSLOT", slot, "NODE", getNodeId(target));
    source.executeCommand("CLUSTER", "SETSLOT", slot, "NODE", getNodeId(target));
    assertThat(node.attemptCalls("alice", 20)).as("by MOVED").isEqualTo(4);
  }

  @Test
  void masterFailureAffectsOnlyItsKeysUntilFailover() throws IOException {
    startCluster(3, 4);
    RedisServer seed = servers.get(0);
    RedisServer replica = servers.get(3);
    replica.executeCommand("CLUSTER", "REPLICATE", getNodeId(seed));
    replica.awaitReplicationLink();
    AgentInstance node = startFailOpenNode(LIMIT_OF_TEN);
    assertThat(attemptCallsOnKeys(node, "key", 4)).isEqualTo(160);
    int seedKeyCount = seed.getLimitKeys("weir").size();
    Awaits.waitUntil(
        "every call is replicated",
        () ->
            seed.executeCommand("ROLE") instanceof List<?> masterRole
                && replica.executeCommand("ROLE") instanceof List<?> replicaRole
                && (Long) replicaRole.get(4) >= (Long) masterRole.get(1));

    seed.kill();
    assertThat(attemptCallsOnKeys(node, "key", 7))
        .as("six more for each key of a live master")
        .isBetween(40 * 6, 40 * 6 + seedKeyCount);
    Awaits.waitUntil(
        "the replica decides", () -> node.isRedisReachable() && replica.getScriptCallCount() > 0);
    AgentInstance newNode =
        startNode(
            formatRedisSettings("redis-cluster://" + replica.getAddress(), LONG_TIMEOUT),
            LIMIT_OF_TEN);
    newNode.awaitRedis();
    assertThat(attemptCallsOnKeys(newNode, "key", 20)).isLessThanOrEqualTo(seedKeyCount * 6);
  }
}
