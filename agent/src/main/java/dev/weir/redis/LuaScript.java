package dev.weir.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Objects;
import java.util.stream.Collectors;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;

/** A Lua script that takes one key and one argument. */
final class LuaScript {
  static final LuaScript RATE_LIMIT = new LuaScript("rate-limit.lua");
  static final LuaScript HEARTBEAT = new LuaScript("heartbeat.lua");

  private static final byte[] ONE_KEY = {'1'};

  final byte[] source;
  private final byte[] sha1;

  private LuaScript(String resource) {
    try (InputStream in = Objects.requireNonNull(LuaScript.class.getResourceAsStream(resource))) {
      BufferedReader reader = new BufferedReader(new InputStreamReader(in, US_ASCII));
      source = reader.lines().collect(Collectors.joining("\n")).getBytes(US_ASCII);
      // The leading 1 keeps the hash's own leading zeros.
      BigInteger digest = new BigInteger(1, MessageDigest.getInstance("SHA-1").digest(source));
      sha1 = digest.setBit(160).toString(16).substring(1).getBytes(US_ASCII);
    } catch (IOException | NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * With {@code sendSource}, uses EVAL, which caches the script. Otherwise uses EVALSHA, which may
   * fail with NOSCRIPT.
   */
  void send(Connection connection, boolean sendSource, byte[] key, byte[] argument) {
    connection.sendCommand(
        sendSource ? Command.EVAL : Command.EVALSHA,
        sendSource ? source : sha1,
        ONE_KEY,
        key,
        argument);
  }
}
