package dev.weir.adapter.urlconnection;

import dev.weir.adapter.spi.ReflectionUtils;
import dev.weir.rule.StaticResponse;
import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.ProtocolException;
import java.net.Proxy;
import java.net.URL;
import java.net.URLConnection;

/** Writes a fallback response into the fields that all of a connection's getters read. */
final class FallbackResponseInjector {
  private static final String REASON_PHRASE = "Fallback";
  private static final String HTTPS_FACADE = "sun.net.www.protocol.https.HttpsURLConnectionImpl";

  private static final ConnectionField[] RESPONSE_FIELDS = {
    ConnectionField.URL,
    ConnectionField.CONNECTED,
    ConnectionField.STATUS,
    ConnectionField.REASON,
    ConnectionField.RESPONSE_HEADERS,
    ConnectionField.INPUT,
    ConnectionField.BUFFERED_ERROR,
    ConnectionField.FAILURE
  };

  private FallbackResponseInjector() {}

  static void injectResponse(HttpURLConnection connection, StaticResponse response) {
    int status = response.status;
    MessageHeaderAccessor headers = MessageHeaderAccessor.ofResponse(connection);
    headers.add(null, "HTTP/1.1 " + status + " " + REASON_PHRASE);
    response.headers.forEach((name, values) -> values.forEach(value -> headers.add(name, value)));
    headers.set("Content-Length", Integer.toString(response.body.length));
    boolean isHeadRequest = connection.getRequestMethod().equals("HEAD");
    ConnectionField.INPUT.set(
        connection, new ByteArrayInputStream(isHeadRequest ? new byte[0] : response.body));
    ConnectionField.STATUS.set(connection, status);
    ConnectionField.REASON.set(connection, REASON_PHRASE);
    ConnectionField.CONNECTED.set(connection, true);
    URL url = connection.getURL();
    if (status == 404 || status == 410) {
      ConnectionField.FAILURE.set(connection, new FileNotFoundException(url.toString()));
    } else if (status >= 400) {
      ConnectionField.FAILURE.set(
          connection,
          new IOException("Server returned HTTP response code: " + status + " for URL: " + url));
    }
  }

  /**
   * A connection supports one scheme, so a {@code backup} URL with the other scheme needs a new
   * connection.
   */
  static HttpURLConnection openBackupConnection(URL backup, HttpURLConnection template)
      throws IOException {
    Proxy proxy = (Proxy) ConnectionField.PROXY.get(template);
    URLConnection opened = proxy == null ? backup.openConnection() : backup.openConnection(proxy);
    Object delegate =
        opened.getClass().getName().equals(HTTPS_FACADE)
            ? ReflectionUtils.readField(
                ReflectionUtils.requireField(opened.getClass(), "delegate"), opened)
            : opened;
    if (delegate == null
        || !ConnectionField.CLIENT.field.getDeclaringClass().isInstance(delegate)) {
      throw new ProtocolException(
          "the backup's scheme is not served by the JDK but by " + opened.getClass().getName());
    }
    HttpURLConnection backupConnection = (HttpURLConnection) delegate;
    ConnectionField.CONNECT_TIMEOUT.set(
        backupConnection, ConnectionField.CONNECT_TIMEOUT.get(template));
    ConnectionField.READ_TIMEOUT.set(backupConnection, ConnectionField.READ_TIMEOUT.get(template));
    backupConnection.setInstanceFollowRedirects(template.getInstanceFollowRedirects());
    return backupConnection;
  }

  /**
   * Copies the response from {@code source} to {@code connection}. The socket stays with {@code
   * source}.
   */
  static void copyResponse(HttpURLConnection connection, HttpURLConnection source) {
    for (ConnectionField field : RESPONSE_FIELDS) {
      field.set(connection, field.get(source));
    }
  }
}
