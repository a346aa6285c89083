package dev.weir.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient.Version;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLSession;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.ParseException;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;

/**
 * Sends requests to one origin, each exactly once, so that tests can count them. The JDK's clients
 * would silently retry a GET. Headers are given as alternating names and values.
 */
public record TestHttpClient(String origin) {
  private static final CloseableHttpClient CLIENT =
      HttpClients.createMinimal(
          PoolingHttpClientConnectionManagerBuilder.create()
              .setMaxConnTotal(Integer.MAX_VALUE)
              .setMaxConnPerRoute(Integer.MAX_VALUE)
              .build());

  private record BufferedResponse(
      int statusCode,
      HttpHeaders headers,
      String body,
      HttpRequest request,
      URI uri,
      Version version,
      Optional<HttpResponse<String>> previousResponse,
      Optional<SSLSession> sslSession)
      implements HttpResponse<String> {}

  public static TestHttpClient forPort(int port) {
    return new TestHttpClient("http://127.0.0.1:" + port);
  }

  /** The connection is used once, unless a {@code Connection} header is given. */
  public HttpResponse<String> send(String method, String path, String body, String... headers)
      throws IOException {
    URI uri = URI.create(origin + path);
    var request = new BasicClassicHttpRequest(method, uri);
    for (int i = 0; i < headers.length; i += 2) {
      request.addHeader(headers[i], headers[i + 1]);
    }
    if (!request.containsHeader("Connection")) {
      request.addHeader("Connection", "close");
    }
    if (!body.isEmpty()) {
      request.setEntity(new ByteArrayEntity(body.getBytes(UTF_8), null));
    }
    return CLIENT.execute(request, response -> readResponse(uri, response));
  }

  private static BufferedResponse readResponse(URI uri, ClassicHttpResponse response)
      throws IOException, ParseException {
    Map<String, List<String>> headers =
        Stream.of(response.getHeaders())
            .collect(
                groupingBy(
                    header -> header.getName().toLowerCase(Locale.ROOT),
                    mapping(Header::getValue, toList())));
    return new BufferedResponse(
        response.getCode(),
        HttpHeaders.of(headers, (name, value) -> true),
        response.getEntity() == null ? "" : EntityUtils.toString(response.getEntity(), UTF_8),
        HttpRequest.newBuilder(uri).build(),
        uri,
        Version.HTTP_1_1,
        Optional.empty(),
        Optional.empty());
  }

  public HttpResponse<String> get(String path, String... headers) throws IOException {
    return send("GET", path, "", headers);
  }

  public int getStatus(String path, String... headers) throws IOException {
    return get(path, headers).statusCode();
  }

  public int sendForStatus(String method, String path) throws IOException {
    return send(method, path, "").statusCode();
  }

  /** Sends {@code requestCount} sequential GET requests and returns their status codes. */
  public List<Integer> getStatuses(int requestCount, String path, String... headers)
      throws IOException {
    List<Integer> statuses = new ArrayList<>();
    for (int i = 0; i < requestCount; i++) {
      statuses.add(getStatus(path, headers));
    }
    return statuses;
  }

  /**
   * Sends {@code target} verbatim, without a client library's normalization, and returns the status
   * code.
   */
  public int getRawStatus(String target) throws IOException {
    URI serverUri = URI.create(origin);
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), serverUri.getPort())) {
      String request =
          "GET "
              + target
              + " HTTP/1.1\r\nHost: "
              + serverUri.getAuthority()
              + "\r\nConnection: close\r\n\r\n";
      socket.getOutputStream().write(request.getBytes(ISO_8859_1));
      return Integer.parseInt(
          new String(socket.getInputStream().readNBytes(12), ISO_8859_1).substring(9));
    }
  }
}
