package dev.weir.redis;

import dev.weir.rule.settings.RedisSpec;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import redis.clients.jedis.Connection;

/** Registers this JVM in Redis, and tracks how many JVMs are registered. */
final class InstanceHeartbeat {
  /**
   * A JVM that has sent no request is not counted until it has this uptime: it may be a shutdown
   * script that runs with the application's JVM options.
   */
  private static final long MIN_IDLE_UPTIME_NANOS = 60_000_000_000L;

  /** 52 bits, so that a double represents it exactly. */
  final long instanceId = new SecureRandom().nextLong() >>> 12;

  private final long startedNanos = System.nanoTime();

  volatile RedisSpec settings;
  volatile boolean hasSentRequest;

  /** 0 until Redis has been reached. */
  private volatile int instanceCount;

  InstanceHeartbeat(RedisSpec settings) {
    this.settings = settings;
  }

  int getInstanceCount() {
    int count = instanceCount;
    return count > 0 ? count : settings.instanceCount;
  }

  /** Reports that this JVM is alive, and reads the number of live JVMs. */
  void sendHeartbeat(Connection connection, String namespace) {
    boolean isCounted = hasSentRequest || System.nanoTime() - startedNanos > MIN_IDLE_UPTIME_NANOS;
    byte[] memberName =
        (isCounted ? Long.toHexString(instanceId) : "").getBytes(StandardCharsets.US_ASCII);
    LuaScript.HEARTBEAT.send(
        connection, true, ScriptCodec.encodeKey(namespace, "members"), memberName);
    instanceCount = ((Long) connection.getOne()).intValue();
  }
}
