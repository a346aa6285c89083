package dev.weir.adapter.spi.http;

import dev.weir.adapter.spi.ObjectIds;
import java.io.IOException;
import java.net.CookieHandler;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds the caller's identity for the {@code last-good} cache key, for both JDK HTTP clients. */
public final class JdkCacheKeyAttributes {
  private JdkCacheKeyAttributes() {}

  /**
   * Returns null if {@code cookieHandler} cannot be read. The added keys contain a space, so they
   * cannot collide with a header name.
   *
   * @param tlsIdentity the object that would supply a client certificate
   */
  public static @Nullable Map<String, List<String>> createAttributes(
      URI uri,
      Map<String, List<String>> headers,
      @Nullable CookieHandler cookieHandler,
      @Nullable Object tlsIdentity) {
    Map<String, List<String>> attributes = new HashMap<>(headers);
    attributes.put("tls identity", ObjectIds.getId(tlsIdentity));
    attributes.put("cookie handler", ObjectIds.getId(cookieHandler));
    if (cookieHandler != null) {
      try {
        cookieHandler
            .get(uri, headers)
            .forEach((name, values) -> attributes.put("added " + name, values));
      } catch (IOException | RuntimeException e) {
        // The HTTP client will encounter the same failure.
        return null;
      }
    }
    return attributes;
  }
}
