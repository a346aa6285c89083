package dev.weir.redis;

import dev.weir.guard.ratelimit.distributed.StoreRequest;
import redis.clients.jedis.util.JedisClusterCRC16;

/** A request queued for the server that holds its key. Owned by one thread at a time. */
final class QueuedCommand {
  final StoreRequest request;
  final byte[] key;

  /**
   * Whether the key's slot is migrating to that server, so that ASKING must precede the command.
   */
  boolean requiresAsking;

  /** Whether a server has replied NOSCRIPT. */
  boolean requiresScriptSource;

  int redirectCount;

  QueuedCommand(StoreRequest request, String namespace) {
    this.request = request;
    key = ScriptCodec.encodeKey(namespace, request.getKeyName());
  }

  int getHashSlot() {
    return JedisClusterCRC16.getSlot(key);
  }
}
