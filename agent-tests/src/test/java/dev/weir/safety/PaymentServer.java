package dev.weir.safety;

import static dev.weir.harness.Awaits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;

/**
 * An HTTP stub that records requests. {@code /blocked} responds after {@link #releaseRequests} or a
 * request for {@code /release}, {@code /unavailable} responds with 503, and any other path with
 * 204.
 */
final class PaymentServer implements AutoCloseable {
  private final HttpServer server;
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Void> released = new CompletableFuture<>();

  PaymentServer() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.createContext("/", this::handleRequest);
    server.start();
  }

  private void handleRequest(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      requests.add(exchange.getRequestMethod() + " " + path);
      if (path.equals("/blocked")) {
        released.join();
      } else if (path.equals("/release")) {
        releaseRequests();
      }
      // A pooled connection would outlive this server, whose port a later one may reuse.
      exchange.getResponseHeaders().set("Connection", "close");
      exchange.sendResponseHeaders(path.equals("/unavailable") ? 503 : 204, -1);
    }
  }

  URI getOrigin() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  /** Returns each request so far as {@code METHOD /path}. */
  List<String> getRequests() {
    return List.copyOf(requests);
  }

  void waitUntilRequested(String request) {
    waitUntil(() -> assertThat(requests).contains(request));
  }

  void releaseRequests() {
    released.complete(null);
  }

  @Override
  public void close() {
    releaseRequests();
    server.stop(0);
  }
}
