package dev.weir.engine.http;

import dev.weir.engine.Engine;
import dev.weir.rule.StaticResponse;
import dev.weir.time.Clock;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The responses cached for {@code last-good}, shared by all rules. The least recently used are
 * evicted first.
 */
public final class ResponseCache {
  /** The size of the largest body that is cached. */
  static final int MAX_BODY_BYTES = 1 << 20;

  private static final long MAX_TOTAL_BYTES = 16L << 20;
  private static final int BYTES_PER_ENTRY = 400;
  private static final int BYTES_PER_HEADER = 200;

  /**
   * Headers that differ for each call and do not identify the caller. {@code baggage} may identify
   * it, and so is not listed.
   */
  private static final List<String> TRACING_HEADERS =
      Arrays.asList(
          "traceparent",
          "tracestate",
          "b3",
          "x-b3-traceid",
          "x-b3-spanid",
          "x-b3-parentspanid",
          "x-b3-sampled",
          "x-b3-flags",
          "x-request-id",
          "x-correlation-id",
          "x-amzn-trace-id",
          "x-cloud-trace-context",
          "uber-trace-id",
          "sw8",
          "x-datadog-trace-id",
          "x-datadog-parent-id",
          "x-datadog-sampling-priority");

  private static final class Entry {
    final StaticResponse response;
    final long storedAtNanos;
    final long sizeBytes;

    Entry(StaticResponse response, long storedAtNanos) {
      this.response = response;
      this.storedAtNanos = storedAtNanos;
      long size = (long) BYTES_PER_ENTRY + response.body.length;
      for (Map.Entry<String, List<String>> header : response.headers.entrySet()) {
        for (String value : header.getValue()) {
          size += BYTES_PER_HEADER + 2L * (header.getKey().length() + value.length());
        }
      }
      sizeBytes = size;
    }
  }

  private final Clock clock;
  private final Map<String, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
  private long totalBytes;

  /** Returns the cache that the rules of {@code engine} share. */
  public static ResponseCache of(Engine engine) {
    return engine.getExtension(ResponseCache.class, owner -> new ResponseCache(owner.clock));
  }

  private ResponseCache(Clock clock) {
    this.clock = clock;
  }

  /**
   * Returns a digest, so that no credential is retained and two callers' keys cannot be made to
   * collide.
   */
  static String computeKey(
      String url, Map<String, List<String>> headers, @Nullable String deadlineHeader) {
    MessageDigest digest = createSha256Digest();
    updateDigest(digest, url);
    for (Map.Entry<String, List<String>> header : new TreeMap<>(headers).entrySet()) {
      String name = header.getKey().toLowerCase(Locale.ROOT);
      if (!TRACING_HEADERS.contains(name) && !name.equalsIgnoreCase(deadlineHeader)) {
        for (String value : header.getValue()) {
          updateDigest(digest, name);
          updateDigest(digest, value);
        }
      }
    }
    return Base64.getEncoder().encodeToString(digest.digest());
  }

  private static void updateDigest(MessageDigest digest, String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(bytes.length).array());
    digest.update(bytes);
  }

  private static MessageDigest createSha256Digest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      // Every JVM provides SHA-256.
      throw new IllegalStateException(e);
    }
  }

  synchronized void put(String key, StaticResponse response) {
    remove(key);
    Entry entry = new Entry(response, clock.getNanos());
    entries.put(key, entry);
    totalBytes += entry.sizeBytes;
    for (Iterator<Entry> eldestFirst = entries.values().iterator();
        totalBytes > MAX_TOTAL_BYTES;
        eldestFirst.remove()) {
      totalBytes -= eldestFirst.next().sizeBytes;
    }
  }

  synchronized void remove(String key) {
    Entry removedEntry = entries.remove(key);
    totalBytes -= removedEntry == null ? 0 : removedEntry.sizeBytes;
  }

  synchronized @Nullable StaticResponse find(String key, long maxAgeNanos) {
    Entry entry = entries.get(key);
    return entry == null || clock.getNanos() - entry.storedAtNanos > maxAgeNanos
        ? null
        : entry.response;
  }
}
