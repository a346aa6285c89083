package dev.weir.monitoring;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** A server in the test's JVM that responds with only a status, or does not respond. */
final class StatusStubServer implements AutoCloseable {
  static final int NO_RESPONSE = 0;

  interface StatusHandler {
    int getStatus(HttpExchange exchange) throws IOException;
  }

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);

  StatusStubServer(StatusHandler handler) throws IOException {
    server.createContext(
        "/",
        exchange -> {
          int status = handler.getStatus(exchange);
          if (status != NO_RESPONSE) {
            exchange.getResponseHeaders().set("Connection", "close");
            exchange.sendResponseHeaders(status, -1);
            exchange.close();
          }
        });
    server.start();
  }

  String getOrigin() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
