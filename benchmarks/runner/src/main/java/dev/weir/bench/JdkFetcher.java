package dev.weir.bench;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Map;

/** Uses {@code java.net.http}, which is not available on Java 8. */
class JdkFetcher extends Fetcher {
  final HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @Override
  final long fetch(String url, Map<String, String> headers) throws Exception {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url));
    headers.forEach(request::header);
    return send(request.build()).body().length;
  }

  HttpResponse<byte[]> send(HttpRequest request) throws Exception {
    return client.send(request, BodyHandlers.ofByteArray());
  }

  static final class Async extends JdkFetcher {
    @Override
    HttpResponse<byte[]> send(HttpRequest request) throws Exception {
      return client.sendAsync(request, BodyHandlers.ofByteArray()).get();
    }
  }
}
