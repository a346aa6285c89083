package dev.weir.redis;

import dev.weir.event.InternalErrors;
import dev.weir.rule.text.TextFormat;
import dev.weir.time.DaemonThreadFactory;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisNoScriptException;
import redis.clients.jedis.exceptions.JedisRedirectionException;

/**
 * One connection to one server, and the only thread that uses it. Queued requests are pipelined in
 * order. Any failure or timeout suspends the connection, which then accepts no requests until its
 * own probe gets a response within the timeout. An application call is never used as the probe.
 */
final class PipelinedConnection implements Runnable {
  private static final int MAX_QUEUED = 20_000;
  private static final int MAX_IN_FLIGHT = 128;
  private static final long HEARTBEAT_INTERVAL_NANOS = 1_000_000_000L;
  private static final long SPIN_NANOS = 40_000L;
  private static final long PROBE_INTERVAL_NANOS = 200_000_000L;
  private static final long INITIAL_RECONNECT_DELAY_NANOS = 25_000_000L;
  private static final long MAX_RECONNECT_DELAY_NANOS = 500_000_000L;

  final HostAndPort node;

  private final SlotRouter router;
  private final Thread thread;
  private final Queue<QueuedCommand> queuedCommands = new LinkedBlockingQueue<>(MAX_QUEUED);

  /**
   * Initially true, so that requests are queued rather than lost while the first connection is
   * made.
   */
  private volatile boolean accepting = true;

  private volatile boolean hasConnected;
  private volatile boolean closed;
  private volatile long lastUsedNanos = System.nanoTime();

  /** Why requests are suspended; null if they are accepted, or if connecting has not yet failed. */
  private volatile @Nullable String failureMessage;

  private final AtomicReference<@Nullable String> unreportedFailure = new AtomicReference<>();

  // Used only by the connection's thread.
  private final Queue<QueuedCommand> inFlightCommands = new ArrayDeque<>();
  private final Queue<QueuedCommand> commandsToResend = new ArrayDeque<>();
  private long lastProbeNanos = lastUsedNanos - PROBE_INTERVAL_NANOS;
  private long reconnectDelayNanos = INITIAL_RECONNECT_DELAY_NANOS;
  private boolean shouldSpin;

  PipelinedConnection(HostAndPort node, SlotRouter router) {
    this.node = node;
    this.router = router;
    thread = RedisRateLimitStore.THREAD_FACTORY.newThread(this);
  }

  void start() {
    thread.start();
  }

  /** Returns true if the command was accepted, in which case its request will be completed. */
  boolean offer(QueuedCommand command) {
    if (!accepting || !queuedCommands.offer(command)) {
      return false;
    }
    LockSupport.unpark(thread);
    // If it was suspended concurrently, its thread may have drained the queue for the last time.
    return accepting || !queuedCommands.remove(command);
  }

  void onTimeout() {
    if (hasConnected && accepting) {
      suspendAfterTimeout();
    }
    accepting = false;
    LockSupport.unpark(thread);
  }

  private void suspendAfterTimeout() {
    suspendRequests(
        node
            + ": no response within "
            + TextFormat.formatDuration(router.heartbeat.settings.timeoutNanos));
  }

  private void suspendRequests(String reason) {
    accepting = false;
    failureMessage = reason;
    unreportedFailure.compareAndSet(null, reason);
  }

  boolean isUp() {
    return hasConnected && accepting;
  }

  boolean hasFailure() {
    return failureMessage != null;
  }

  /**
   * Returns the first failure since the previous invocation, else the current failure, else null.
   */
  @Nullable String pollFailure() {
    String pastFailure = unreportedFailure.getAndSet(null);
    return pastFailure != null ? pastFailure : failureMessage;
  }

  long getIdleNanos() {
    return System.nanoTime() - lastUsedNanos;
  }

  void close() {
    closed = true;
    LockSupport.unpark(thread);
  }

  @Override
  public void run() {
    while (!closed) {
      try (Connection connection = router.connectionFactory.connectToServer(node)) {
        processCommands(connection);
      } catch (JedisException e) {
        suspendRequests(RedisConnectionFactory.describeFailure(node, e));
      } catch (RuntimeException | Error e) {
        InternalErrors.report("communicating with Redis", e);
        suspendRequests(node + ": an internal error");
      }
      accepting = false;
      failAllCommands();
      sleepUntil(System.nanoTime() + reconnectDelayNanos);
      reconnectDelayNanos = Math.min(MAX_RECONNECT_DELAY_NANOS, 2 * reconnectDelayNanos);
    }
    accepting = false;
    failAllCommands();
  }

  private void processCommands(Connection connection) {
    // Not timed as a probe, since the first command includes class loading time.
    sendHeartbeat(connection);
    long nextHeartbeatNanos = System.nanoTime() + HEARTBEAT_INTERVAL_NANOS;
    while (!closed || (accepting && !queuedCommands.isEmpty())) {
      long untilHeartbeatNanos = nextHeartbeatNanos - System.nanoTime();
      if (!accepting) {
        failAllCommands();
        probeServer(connection);
      } else if (untilHeartbeatNanos <= 0) {
        sendHeartbeat(connection);
        nextHeartbeatNanos = System.nanoTime() + HEARTBEAT_INTERVAL_NANOS;
      } else if (queuedCommands.isEmpty() && commandsToResend.isEmpty()) {
        awaitCommands(untilHeartbeatNanos);
      } else {
        shouldSpin = getIdleNanos() < 2 * SPIN_NANOS;
        sendCommands(connection);
        receiveResponses(connection);
        lastUsedNanos = System.nanoTime();
      }
    }
  }

  /**
   * Spins while requests closely follow responses, since unparking this thread would be much of
   * their cost.
   */
  @SuppressWarnings("ThreadPriorityCheck")
  private void awaitCommands(long timeoutNanos) {
    if (shouldSpin && getIdleNanos() < SPIN_NANOS) {
      Thread.yield();
    } else {
      DaemonThreadFactory.parkNanos(timeoutNanos);
    }
  }

  private void probeServer(Connection connection) {
    sleepUntil(lastProbeNanos + PROBE_INTERVAL_NANOS);
    lastProbeNanos = System.nanoTime();
    sendHeartbeat(connection);
    if (System.nanoTime() - lastProbeNanos > router.heartbeat.settings.timeoutNanos) {
      suspendAfterTimeout();
    } else {
      failureMessage = null;
      accepting = true;
    }
  }

  private void sendHeartbeat(Connection connection) {
    connection.setSoTimeout(router.connectionFactory.getSocketTimeoutMillis());
    try {
      router.heartbeat.sendHeartbeat(connection, router.address.namespace);
    } catch (JedisRedirectionException e) {
      // Another node owns the members key. The redirect still proves that this node is reachable.
      router.requireClusterLayout();
    }
    hasConnected = true;
    reconnectDelayNanos = INITIAL_RECONNECT_DELAY_NANOS;
  }

  private void sendCommands(Connection connection) {
    boolean scriptSent = false;
    while (inFlightCommands.size() < MAX_IN_FLIGHT) {
      QueuedCommand command =
          commandsToResend.isEmpty() ? queuedCommands.poll() : commandsToResend.poll();
      if (command == null) {
        return;
      }
      if (!command.request.isCancelled()) {
        inFlightCommands.add(command);
        if (command.requiresAsking) {
          connection.sendCommand(Command.ASKING);
        }
        byte[] argument = ScriptCodec.encodeRequest(command.request, router.heartbeat.instanceId);
        LuaScript.RATE_LIMIT.send(
            connection, command.requiresScriptSource && !scriptSent, command.key, argument);
        scriptSent |= command.requiresScriptSource;
      }
    }
  }

  /** A failed request is never resent, since it may have been charged. */
  private void receiveResponses(Connection connection) {
    for (QueuedCommand command;
        (command = inFlightCommands.peek()) != null;
        inFlightCommands.remove()) {
      if (command.requiresAsking) {
        connection.getOne();
      }
      try {
        command.request.onResponse(ScriptCodec.decodeResponse((byte[]) connection.getOne()));
      } catch (JedisNoScriptException e) {
        command.requiresScriptSource = true;
        commandsToResend.add(command);
      } catch (JedisRedirectionException e) {
        router.followRedirect(command, e, node);
      } catch (JedisDataException e) {
        suspendRequests(RedisConnectionFactory.describeFailure(node, e));
        command.request.onResponse(null);
      }
    }
  }

  private void failAllCommands() {
    failCommands(inFlightCommands);
    failCommands(commandsToResend);
    failCommands(queuedCommands);
  }

  private static void failCommands(Queue<QueuedCommand> commands) {
    for (QueuedCommand command; (command = commands.poll()) != null; ) {
      try {
        command.request.onResponse(null);
      } catch (RuntimeException | Error e) {
        InternalErrors.report("failing a Redis request", e);
      }
    }
  }

  private void sleepUntil(long deadlineNanos) {
    for (long remainingNanos;
        !closed && (remainingNanos = deadlineNanos - System.nanoTime()) > 0; ) {
      DaemonThreadFactory.parkNanos(remainingNanos);
    }
  }
}
