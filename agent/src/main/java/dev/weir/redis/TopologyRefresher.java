package dev.weir.redis;

import dev.weir.rule.settings.RedisUrl;
import dev.weir.time.DaemonThreadFactory;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * Polls the Sentinels, or the nodes of a Cluster, for the current masters. While any connection is
 * down, it rotates through the sources, since the current source may be partitioned as well.
 */
final class TopologyRefresher implements Runnable {
  private static final long TICK_NANOS = 100_000_000L;

  /**
   * Sentinels are polled more often: their old master keeps responding for a while, whereas a
   * Cluster's redirects.
   */
  private static final int SENTINEL_TICKS = 3;

  private static final int CLUSTER_TICKS = 30;

  private final SlotRouter router;
  private final RedisUrl url;
  private final boolean isCluster;

  private volatile boolean closed;
  private volatile @Nullable String failureMessage;

  TopologyRefresher(SlotRouter router) {
    this.router = router;
    url = router.address.url;
    isCluster = url.topology == RedisUrl.Topology.CLUSTER;
  }

  void start() {
    RedisRateLimitStore.THREAD_FACTORY.newThread(this).start();
  }

  void close() {
    closed = true;
  }

  /** Returns the last failure once all sources have failed, or else null. */
  @Nullable String getFailureMessage() {
    return failureMessage;
  }

  @Override
  public void run() {
    int failureCount = 0;
    for (int attempt = 0; !closed; attempt++) {
      List<HostAndPort> sources = getSourceNodes();
      HostAndPort source = sources.get(Math.floorMod(attempt, sources.size()));
      try (Connection connection =
          isCluster
              ? router.connectionFactory.connectToServer(source)
              : router.connectionFactory.connectToSentinel(source)) {
        do {
          router.assignSlots(
              isCluster ? querySlotOwners(connection, source) : queryMaster(connection));
          failureCount = 0;
          failureMessage = null;
        } while (awaitNextPoll());
      } catch (RuntimeException | Error e) {
        if (++failureCount >= sources.size()) {
          failureMessage = RedisConnectionFactory.describeFailure(source, e);
          DaemonThreadFactory.parkNanos(SENTINEL_TICKS * TICK_NANOS);
        }
      }
    }
  }

  /** Waits until the next poll is due, and returns whether to poll the same source. */
  private boolean awaitNextPoll() {
    for (int remainingTicks = isCluster ? CLUSTER_TICKS : SENTINEL_TICKS;
        remainingTicks > 0;
        remainingTicks--) {
      DaemonThreadFactory.parkNanos(TICK_NANOS);
      if (closed || router.getSlotOwners().stream().anyMatch(PipelinedConnection::hasFailure)) {
        return false;
      }
    }
    return true;
  }

  /** Polling an unresponsive node would take a second, so nodes known to be down are excluded. */
  private List<HostAndPort> getSourceNodes() {
    Set<HostAndPort> sources = new LinkedHashSet<>();
    for (String node : url.nodes) {
      sources.add(HostAndPort.from(node));
    }
    if (isCluster) {
      for (PipelinedConnection connection : router.getSlotOwners()) {
        sources.add(connection.node);
      }
      for (PipelinedConnection connection : router.getSlotOwners()) {
        if (connection.hasFailure() && sources.size() > 1) {
          sources.remove(connection.node);
        }
      }
    }
    return new ArrayList<>(sources);
  }

  private HostAndPort[] queryMaster(Connection sentinel) {
    sentinel.sendCommand(Command.SENTINEL, "GET-MASTER-ADDR-BY-NAME", url.masterName);
    List<?> address = (List<?>) sentinel.getOne();
    if (address == null) {
      throw new JedisDataException("it has no master named " + url.masterName);
    }
    return new HostAndPort[] {
      new HostAndPort(decodeString(address.get(0)), Integer.parseInt(decodeString(address.get(1))))
    };
  }

  /** Each range is its first slot, its last, its master's address, then its replicas'. */
  private static @Nullable HostAndPort[] querySlotOwners(Connection node, HostAndPort source) {
    node.sendCommand(Command.CLUSTER, "SLOTS");
    List<?> ranges = (List<?>) node.getOne();
    if (ranges.isEmpty()) {
      throw new JedisDataException("its Cluster has no slots assigned");
    }
    @Nullable HostAndPort[] owners = new HostAndPort[Protocol.CLUSTER_HASHSLOTS];
    for (Object element : ranges) {
      List<?> range = (List<?>) element;
      List<?> master = (List<?>) range.get(2);
      HostAndPort owner = new HostAndPort(decodeString(master.get(0)), decodeInt(master.get(1)));
      Arrays.fill(
          owners, decodeInt(range.get(0)), decodeInt(range.get(1)) + 1, resolveHost(owner, source));
    }
    return owners;
  }

  /** An empty host in {@code reportedNode} means the host of {@code source}. */
  static HostAndPort resolveHost(HostAndPort reportedNode, HostAndPort source) {
    return reportedNode.getHost().isEmpty()
        ? new HostAndPort(source.getHost(), reportedNode.getPort())
        : reportedNode;
  }

  private static String decodeString(@Nullable Object bytes) {
    return bytes == null ? "" : new String((byte[]) bytes, StandardCharsets.UTF_8);
  }

  private static int decodeInt(Object integer) {
    return ((Long) integer).intValue();
  }
}
