package dev.weir.net;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Map;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.net.URIAuthority;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP exchange of Weir's own, on a dedicated socket. It uses no client that Weir instruments,
 * so no rule applies to it, and it touches nothing that the JDK's clients share with the
 * application: cookies, authenticator, cache, proxies, default TLS context and logging. It follows
 * no redirect, and no exception message contains more of the URL than its host and port.
 */
public final class InternalHttpCall implements Closeable {
  private static final Http1Config HTTP_LIMITS =
      Http1Config.custom().setMaxLineLength(16_384).setMaxHeaderCount(200).build();

  private final URI url;
  private final TlsSocketFactoryBuilder tls;
  private final DeadlineSocket socket;
  private @Nullable ClassicHttpResponse response;

  /**
   * @param url http or https; a user and password in it are sent as Basic authentication
   * @param timeoutMillis from now, for the entire exchange except the DNS lookup
   */
  public InternalHttpCall(URI url, TlsSocketFactoryBuilder tls, int timeoutMillis) {
    this.url = url;
    this.tls = tls;
    socket = new DeadlineSocket(timeoutMillis);
  }

  /** Sends a GET, and returns the status. */
  public int sendGet(Map<String, String> headers) throws IOException {
    return sendRequest(new BasicClassicHttpRequest("GET", url), headers);
  }

  /** Sends JSON, and returns the status. */
  public int sendPost(Map<String, String> headers, String json) throws IOException {
    byte[] body = json.getBytes(StandardCharsets.UTF_8);
    ClassicHttpRequest request = new BasicClassicHttpRequest("POST", url);
    request.setHeader("Content-Type", "application/json; charset=utf-8");
    request.setHeader("Content-Length", body.length);
    request.setEntity(new ByteArrayEntity(body, null));
    return sendRequest(request, headers);
  }

  private int sendRequest(ClassicHttpRequest request, Map<String, String> headers)
      throws IOException {
    URIAuthority authority = request.getAuthority();
    if (authority == null) {
      throw new IOException("the URL has no host");
    }
    request.setHeader("Host", new URIAuthority(authority.getHostName(), authority.getPort()));
    request.setHeader("User-Agent", "Weir");
    request.setHeader("Connection", "close");
    String userInfo = url.getUserInfo() != null ? url.getUserInfo() : authority.getUserInfo();
    if (userInfo != null) {
      request.setHeader(
          "Authorization", encodeBasicAuth(userInfo.contains(":") ? userInfo : userInfo + ":"));
    }
    for (Map.Entry<String, String> header : headers.entrySet()) {
      request.setHeader(header.getKey(), header.getValue());
    }
    DefaultBHttpClientConnection connection = new DefaultBHttpClientConnection(HTTP_LIMITS);
    connection.bind(connect(authority.getHostName(), authority.getPort()));
    try {
      response = new HttpRequestExecutor().execute(request, connection, HttpCoreContext.create());
      return response.getCode();
    } catch (HttpException e) {
      // The cause is omitted: its message quotes the response, which may echo the request.
      throw new IOException("the response is not valid HTTP");
    }
  }

  /** The {@code Authorization} header for a {@code user:password}. */
  public static String encodeBasicAuth(String credentials) {
    return "Basic "
        + Base64.getEncoder().encodeToString(credentials.getBytes(StandardCharsets.UTF_8));
  }

  private Socket connect(String host, int explicitPort) throws IOException {
    boolean secure = "https".equalsIgnoreCase(url.getScheme());
    int port = explicitPort >= 0 ? explicitPort : secure ? 443 : 80;
    socket.connect(new InetSocketAddress(host, port), socket.getRemainingMillis());
    socket.setTcpNoDelay(true);
    if (!secure) {
      return socket;
    }
    SSLSocket tlsSocket =
        (SSLSocket) tls.buildSocketFactory().createSocket(socket, host, port, true);
    SSLParameters parameters = tlsSocket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    tlsSocket.setSSLParameters(parameters);
    tlsSocket.startHandshake();
    return tlsSocket;
  }

  /** Returns the first response header called {@code name}, or null. */
  public @Nullable String getResponseHeader(String name) {
    Header header = response == null ? null : response.getFirstHeader(name);
    return header == null ? null : header.getValue();
  }

  /**
   * Returns the response body as a stream, which throws if the body is truncated. Close the call,
   * not the stream.
   */
  public InputStream getResponseStream() throws IOException {
    HttpEntity entity = response == null ? null : response.getEntity();
    return entity == null ? new ByteArrayInputStream(new byte[0]) : entity.getContent();
  }

  /** Returns the response body, or its first {@code maxBytes}. */
  public byte[] readResponseBody(int maxBytes) throws IOException {
    InputStream in = getResponseStream();
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    byte[] buffer = new byte[8192];
    while (body.size() < maxBytes) {
      int count = in.read(buffer, 0, Math.min(buffer.length, maxBytes - body.size()));
      if (count < 0) {
        break;
      }
      body.write(buffer, 0, count);
    }
    return body.toByteArray();
  }

  /** Sets the deadline to {@code timeoutMillis} from now. */
  public void resetDeadline(int timeoutMillis) {
    socket.resetDeadline(timeoutMillis);
  }

  /** May be called from any thread at any time. A call in progress fails immediately. */
  @Override
  public void close() throws IOException {
    socket.close();
  }
}
