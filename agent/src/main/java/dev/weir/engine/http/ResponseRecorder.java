package dev.weir.engine.http;

import dev.weir.event.InternalErrors;
import dev.weir.rule.StaticResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Copies a response for {@code last-good} as the application reads it. Only a complete body is
 * cached.
 */
public final class ResponseRecorder {
  private final ResponseCache cache;
  private final String cacheKey;
  private final Predicate<HttpResponseView> isFailure;
  private final Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private @Nullable ByteArrayOutputStream body;
  private int status;
  private long contentLength;

  ResponseRecorder(ResponseCache cache, String cacheKey, Predicate<HttpResponseView> isFailure) {
    this.isFailure = isFailure;
    this.cache = cache;
    this.cacheKey = cacheKey;
  }

  /**
   * Records the status and headers as the application sees them. Returns false if the response is
   * not cacheable.
   */
  public synchronized boolean begin(int responseStatus, Map<String, List<String>> responseHeaders) {
    status = responseStatus;
    for (Map.Entry<String, List<String>> header : responseHeaders.entrySet()) {
      if (header.getKey() != null && !header.getKey().startsWith(":")) {
        headers
            .computeIfAbsent(header.getKey(), name -> new ArrayList<>())
            .addAll(header.getValue());
      }
    }
    if (isFailure.test(HttpResponseView.of(status, headers))) {
      return false;
    }
    contentLength = HttpRequestView.parseNonNegativeInteger(getHeaderValue("Content-Length"));
    boolean isCacheable =
        status / 100 == 2
            && !headers.containsKey("Set-Cookie")
            && !getHeaderValue("Cache-Control").contains("no-store")
            && contentLength <= ResponseCache.MAX_BODY_BYTES;
    if (!isCacheable) {
      // A status such as 401 or 404 invalidates the cached response; only a transient failure
      // leaves it.
      if (status < 500 && status != 429 && status != 408) {
        cache.remove(cacheKey);
      }
      return false;
    }
    for (String framingHeader :
        new String[] {"Content-Length", "Transfer-Encoding", "Connection", "Keep-Alive"}) {
      headers.remove(framingHeader);
    }
    body = new ByteArrayOutputStream();
    if (contentLength == 0) {
      finish();
    }
    return true;
  }

  private String getHeaderValue(String headerName) {
    return String.join(",", headers.getOrDefault(headerName, Collections.emptyList()))
        .toLowerCase(Locale.ROOT);
  }

  public synchronized void write(byte[] bytes, int offset, int count) {
    try {
      if (body != null && body.size() + count > ResponseCache.MAX_BODY_BYTES) {
        body = null;
      }
      if (body != null) {
        body.write(bytes, offset, count);
        if (body.size() == contentLength) {
          finish();
        }
      }
    } catch (RuntimeException | Error e) {
      abortRecording(e);
    }
  }

  /** Call it at the end of the body. */
  public synchronized void finish() {
    try {
      if (body != null && (contentLength < 0 || body.size() == contentLength)) {
        cache.put(cacheKey, new StaticResponse(status, headers, body.toByteArray()));
      }
      body = null;
    } catch (RuntimeException | Error e) {
      abortRecording(e);
    }
  }

  /**
   * Stops recording after an internal error. The application is reading, so no advice would catch
   * the error.
   */
  private void abortRecording(Throwable internalError) {
    body = null;
    InternalErrors.report("caching a last-good response", internalError);
  }

  /** Removes the cache entry, for a response that turns out to depend on more than its key. */
  public synchronized void invalidateEntry() {
    body = null;
    cache.remove(cacheKey);
  }

  /**
   * Returns a stream that reads {@code source} and records the bytes. Call {@link #begin} first.
   */
  public InputStream wrapStream(InputStream source) {
    return new Tee(source);
  }

  private final class Tee extends InputStream {
    private final InputStream source;

    Tee(InputStream source) {
      this.source = source;
    }

    @Override
    public int read() throws IOException {
      byte[] singleByte = new byte[1];
      return read(singleByte, 0, 1) < 0 ? -1 : singleByte[0] & 0xFF;
    }

    @Override
    public int read(byte[] buffer, int offset, int maxLength) throws IOException {
      int count;
      try {
        count = source.read(buffer, offset, maxLength);
      } catch (IOException e) {
        body = null;
        throw e;
      }
      if (count < 0) {
        finish();
      } else {
        write(buffer, offset, count);
      }
      return count;
    }

    @Override
    public int available() throws IOException {
      return source.available();
    }

    /**
     * Reads ahead, since a parser stops at a document's last character, one read before the end of
     * the stream.
     */
    @Override
    public void close() throws IOException {
      String contentType = getHeaderValue("Content-Type");
      try {
        if (body != null
            && body.size() > 0
            && (contentType.contains("/json")
                || contentType.contains("+json")
                || contentType.contains("xml"))) {
          byte[] trailingBytes = new byte[2];
          if (read(trailingBytes, 0, 2) > 0 && trailingBytes[0] <= ' ' && body != null) {
            read(trailingBytes, 0, 2);
          }
        }
      } catch (IOException e) {
        // The application has read all that it needs; the response is not cached.
      } finally {
        body = null;
        source.close();
      }
    }
  }
}
