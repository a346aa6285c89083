package dev.weir.adapter.urlconnection;

import dev.weir.adapter.spi.ReflectionUtils;
import dev.weir.adapter.spi.http.HttpClientRequestView;
import dev.weir.engine.http.HttpResponseView;
import java.lang.reflect.Method;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.net.URL;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A connection's request. It does not keep the connection alive. */
final class UrlConnectionRequestView extends HttpClientRequestView {
  private static final Method IS_STREAMING =
      ReflectionUtils.requireMethod(ConnectionField.CLIENT.field.getDeclaringClass(), "streaming");

  private final MessageHeaderAccessor headers;

  /** A GET with output enabled is sent as a POST. */
  UrlConnectionRequestView(HttpURLConnection connection, ConnectionPhase firstPhase) {
    this(
        connection,
        connection.getURL(),
        connection.getDoOutput()
            && (firstPhase != ConnectionPhase.READ || isStreaming(connection)));
  }

  private UrlConnectionRequestView(HttpURLConnection connection, URL url, boolean hasOutput) {
    super(
        hasOutput && connection.getRequestMethod().equals("GET")
            ? "POST"
            : connection.getRequestMethod(),
        url.getProtocol(),
        url.getHost(),
        url.getPort(),
        url.getPath(),
        url.getQuery());
    headers = MessageHeaderAccessor.ofRequest(connection);
  }

  /** Returns whether the body is sent as it is written, without buffering. */
  static boolean isStreaming(HttpURLConnection connection) {
    return (Boolean) ReflectionUtils.invokeNonNull(IS_STREAMING, connection);
  }

  /**
   * Returns whether {@code connection} has a response or a failure, so that it will send nothing
   * more.
   */
  static boolean isCompleted(HttpURLConnection connection) {
    return getStatusCode(connection) >= 0
        || ConnectionField.INPUT.get(connection) != null
        || ConnectionField.FAILURE.get(connection) != null
        || ConnectionField.CACHED_INPUT.get(connection) != null;
  }

  /** -1 until there is a response. */
  static int getStatusCode(HttpURLConnection connection) {
    return (Integer) ConnectionField.STATUS.getRequired(connection);
  }

  @Override
  public List<String> getHeaderValues(String name) {
    String value = headers.findValue(name);
    return value == null ? Collections.emptyList() : Collections.singletonList(value);
  }

  /**
   * Returns the response that a phase ended with, or null if there is none. The client throws for a
   * status of 400 or above.
   */
  @Nullable HttpResponseView findResponseView(
      HttpURLConnection connection, @Nullable Throwable thrown) {
    // A streamed request throws this for a challenge or a redirect, which it cannot follow.
    int status =
        thrown instanceof HttpRetryException
            ? ((HttpRetryException) thrown).responseCode()
            : getStatusCode(connection);
    if (thrown != null && status < 400 && !(thrown instanceof HttpRetryException)) {
      return null;
    }
    return createResponseView(status, MessageHeaderAccessor.ofResponse(connection)::findValue);
  }
}
