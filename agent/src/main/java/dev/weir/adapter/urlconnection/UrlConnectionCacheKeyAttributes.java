package dev.weir.adapter.urlconnection;

import dev.weir.adapter.spi.ObjectIds;
import dev.weir.adapter.spi.ReflectionUtils;
import dev.weir.adapter.spi.http.JdkCacheKeyAttributes;
import dev.weir.engine.http.ResponseRecorder;
import dev.weir.event.OneTimeWarnings;
import java.io.InputStream;
import java.net.CookieHandler;
import java.net.HttpURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.net.ssl.HttpsURLConnection;
import org.jspecify.annotations.Nullable;

/**
 * The attributes that identify a connection's caller in a {@code last-good} cache key. Also
 * verifies that they still apply when the response arrives.
 */
final class UrlConnectionCacheKeyAttributes {
  private final URL url;
  private final Map<String, List<String>> headers;
  private final @Nullable Object authenticator;
  final @Nullable Map<String, List<String>> initialAttributes;

  /** Null until a response arrives. The connection clears its credentials before it returns. */
  private @Nullable Boolean sentAuthenticatorCredentials;

  UrlConnectionCacheKeyAttributes(HttpURLConnection connection, ConnectionSnapshot snapshot) {
    url = connection.getURL();
    headers = MessageHeaderAccessor.ofRequest(connection).toMap();
    authenticator = snapshot.getFieldValue("authenticator");
    initialAttributes = collectAttributes(connection);
  }

  private @Nullable Map<String, List<String>> collectAttributes(HttpURLConnection connection) {
    Map<String, List<String>> attributes;
    try {
      attributes =
          JdkCacheKeyAttributes.createAttributes(
              url.toURI(),
              headers,
              (CookieHandler) ConnectionField.COOKIE_HANDLER.get(connection),
              findSslSocketFactory(connection));
    } catch (URISyntaxException e) {
      // The cookie handler cannot be queried without a valid URI.
      return null;
    }
    if (attributes != null) {
      attributes.put("the authenticator", ObjectIds.getId(authenticator));
    }
    return attributes;
  }

  private static @Nullable Object findSslSocketFactory(HttpURLConnection connection) {
    if (!ReflectionUtils.requireClass(UrlConnectionModule.HTTPS_CONNECTION_CLASS, null)
        .isInstance(connection)) {
      return null;
    }
    Object facade =
        ReflectionUtils.readField(
            ReflectionUtils.requireField(connection.getClass(), "httpsURLConnection"), connection);
    return facade instanceof HttpsURLConnection
        ? ((HttpsURLConnection) facade).getSSLSocketFactory()
        : facade;
  }

  /** Called for each response, including authentication challenges and redirects. */
  void recordCredentialUse(HttpURLConnection connection) {
    sentAuthenticatorCredentials =
        Boolean.TRUE.equals(sentAuthenticatorCredentials)
            || ConnectionField.CREDENTIALS.get(connection) != null;
  }

  /**
   * Records the response as the application reads it, unless the request carried credentials or
   * cookies that are not in the cache key.
   */
  void recordResponse(HttpURLConnection connection, int status, ResponseRecorder recorder) {
    if (Boolean.TRUE.equals(sentAuthenticatorCredentials)) {
      OneTimeWarnings.warnOnce(
          "last-good keeps nothing that HttpURLConnection fetched with an Authenticator's"
              + " credentials: the JVM shares them among all callers");
    }
    boolean redirectedWithCookies =
        ConnectionField.COOKIE_HANDLER.get(connection) != null
            && !connection.getURL().toString().equals(url.toString());
    InputStream body = (InputStream) ConnectionField.INPUT.get(connection);
    boolean matchesCacheKey =
        Boolean.FALSE.equals(sentAuthenticatorCredentials)
            && !redirectedWithCookies
            && Objects.equals(initialAttributes, collectAttributes(connection));
    if (status / 100 == 2 && !matchesCacheKey) {
      recorder.invalidateEntry();
    } else if (body != null
        && recorder.begin(status, MessageHeaderAccessor.ofResponse(connection).toMap())) {
      ConnectionField.INPUT.set(connection, recorder.wrapStream(body));
    }
  }
}
