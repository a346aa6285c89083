package dev.weir.redis;

import dev.weir.guard.ratelimit.distributed.StoreRequest;
import dev.weir.rule.settings.RedisAddress;
import dev.weir.rule.settings.RedisUrl.Topology;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisAskDataException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisRedirectionException;

/**
 * Routes each request to the connection for its key's hash slot. Outside a Cluster there is one
 * slot. Connections fail independently, so a failed node affects only its own keys.
 */
final class SlotRouter {
  private static final int MAX_REDIRECTS = 5;

  /**
   * How long the connection to a node that owns no slot is kept, since a slot may be migrating to
   * it.
   */
  private static final long IDLE_CONNECTION_TIMEOUT_NANOS = 5_000_000_000L;

  final RedisAddress address;
  final InstanceHeartbeat heartbeat;
  final RedisConnectionFactory connectionFactory;

  private final AtomicReferenceArray<@Nullable PipelinedConnection> connectionsBySlot;
  private final @Nullable TopologyRefresher topologyRefresher;

  /** This and {@link #closed} are guarded by the router's monitor. */
  private final Map<HostAndPort, PipelinedConnection> connectionsByNode = new HashMap<>();

  private boolean closed;
  private volatile List<PipelinedConnection> slotOwners = Collections.emptyList();

  SlotRouter(RedisAddress address, InstanceHeartbeat heartbeat) {
    this.address = address;
    this.heartbeat = heartbeat;
    connectionFactory = new RedisConnectionFactory(address, () -> heartbeat.settings.timeoutNanos);
    Topology layout = address.url.topology;
    connectionsBySlot =
        new AtomicReferenceArray<>(layout == Topology.CLUSTER ? Protocol.CLUSTER_HASHSLOTS : 1);
    topologyRefresher = layout == Topology.STANDALONE ? null : new TopologyRefresher(this);
  }

  void start() {
    if (topologyRefresher == null) {
      assignSlots(new HostAndPort[] {HostAndPort.from(address.url.nodes.get(0))});
    } else {
      topologyRefresher.start();
    }
  }

  boolean sendRequest(StoreRequest request) {
    QueuedCommand command = new QueuedCommand(request, address.namespace);
    PipelinedConnection connection = findConnection(command);
    return connection != null && connection.offer(command);
  }

  void onTimeout(StoreRequest request) {
    PipelinedConnection connection = findConnection(new QueuedCommand(request, address.namespace));
    if (connection != null) {
      connection.onTimeout();
    }
  }

  private @Nullable PipelinedConnection findConnection(QueuedCommand command) {
    return connectionsBySlot.get(connectionsBySlot.length() == 1 ? 0 : command.getHashSlot());
  }

  /** Follows MOVED or ASK. The script has not run, so nothing is charged twice. */
  void followRedirect(
      QueuedCommand command, JedisRedirectionException redirection, HostAndPort sourceNode) {
    requireClusterLayout();
    PipelinedConnection connection =
        getOrCreateConnection(
            TopologyRefresher.resolveHost(redirection.getTargetNode(), sourceNode));
    command.requiresAsking = redirection instanceof JedisAskDataException;
    if (connection != null && !command.requiresAsking) {
      connectionsBySlot.set(redirection.getSlot(), connection);
    }
    if (connection == null
        || ++command.redirectCount > MAX_REDIRECTS
        || !connection.offer(command)) {
      command.request.onResponse(null);
    }
  }

  /** Called on a redirect. Throws, which fails the connection, unless the URL names a Cluster. */
  void requireClusterLayout() {
    if (address.url.topology != Topology.CLUSTER) {
      throw new JedisDataException("it is a node of a Cluster; write redis-cluster:// in the url");
    }
  }

  /**
   * Only Weir's own threads may call this, because a new thread inherits context from its creator.
   */
  private synchronized @Nullable PipelinedConnection getOrCreateConnection(HostAndPort node) {
    if (!closed && !connectionsByNode.containsKey(node)) {
      PipelinedConnection connection = new PipelinedConnection(node, this);
      connectionsByNode.put(node, connection);
      connection.start();
    }
    return connectionsByNode.get(node);
  }

  /** Updates the owner of each slot from {@code nodesBySlot}. */
  synchronized void assignSlots(@Nullable HostAndPort[] nodesBySlot) {
    Set<PipelinedConnection> newSlotOwners = new HashSet<>();
    PipelinedConnection connection = null;
    for (int slot = 0; slot < nodesBySlot.length; slot++) {
      HostAndPort node = nodesBySlot[slot];
      if (node == null || connection == null || !node.equals(connection.node)) {
        connection = node == null ? null : getOrCreateConnection(node);
        if (connection != null) {
          newSlotOwners.add(connection);
        }
      }
      connectionsBySlot.set(slot, connection);
    }
    slotOwners = new ArrayList<>(newSlotOwners);
    for (PipelinedConnection candidate : new ArrayList<>(connectionsByNode.values())) {
      if (!newSlotOwners.contains(candidate)
          && (candidate.hasFailure() || candidate.getIdleNanos() > IDLE_CONNECTION_TIMEOUT_NANOS)) {
        connectionsByNode.remove(candidate.node);
        candidate.close();
      }
    }
  }

  List<PipelinedConnection> getSlotOwners() {
    return slotOwners;
  }

  boolean isUp() {
    List<PipelinedConnection> connections = slotOwners;
    boolean allUp = !connections.isEmpty();
    for (PipelinedConnection connection : connections) {
      allUp &= connection.isUp();
    }
    return allUp;
  }

  /**
   * Returns a failure since the previous invocation, or null. A failure of the topology refresh
   * counts only while no master is known.
   */
  @Nullable String pollFailure() {
    List<PipelinedConnection> connections = slotOwners;
    String firstFailure =
        connections.isEmpty() && topologyRefresher != null
            ? topologyRefresher.getFailureMessage()
            : null;
    for (PipelinedConnection connection : connections) {
      String failureMessage = connection.pollFailure();
      firstFailure = firstFailure == null ? failureMessage : firstFailure;
    }
    return firstFailure;
  }

  synchronized void close() {
    closed = true;
    if (topologyRefresher != null) {
      topologyRefresher.close();
    }
    for (PipelinedConnection connection : connectionsByNode.values()) {
      connection.close();
    }
    connectionsByNode.clear();
  }
}
