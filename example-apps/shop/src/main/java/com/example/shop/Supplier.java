package com.example.shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Locale;
import java.util.Queue;

/**
 * Simulates a third-party server. A request to {@code /break} makes it fail, and one to {@code
 * /hang} makes it stop responding, until one to {@code /recover}. It runs on one thread.
 */
final class Supplier {
  private static final int MAX_CONNECTIONS = 500;

  private enum State {
    HEALTHY,
    FAILING,
    HANGING
  }

  private final Queue<HttpExchange> pendingExchanges = new ArrayDeque<>();
  private State state = State.HEALTHY;

  private Supplier() {}

  /** Starts it on a free port and returns its origin. */
  static String start() throws IOException {
    Supplier supplier = new Supplier();
    HttpServer server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), MAX_CONNECTIONS);
    server.createContext("/supplier/stock", supplier::handleStockRequest);
    server.createContext("/break", exchange -> supplier.changeState(State.FAILING, exchange));
    server.createContext("/hang", exchange -> supplier.changeState(State.HANGING, exchange));
    server.createContext("/recover", exchange -> supplier.changeState(State.HEALTHY, exchange));
    server.start();
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private void handleStockRequest(HttpExchange exchange) throws IOException {
    if (state == State.HANGING) {
      pendingExchanges.add(exchange);
      closePendingExchanges(MAX_CONNECTIONS);
    } else if (state == State.FAILING) {
      sendResponse(exchange, new PageResponse(500, "Out of order"));
    } else {
      sendResponse(exchange, new PageResponse(200, "42 kettles in stock"));
    }
  }

  private void changeState(State newState, HttpExchange exchange) throws IOException {
    state = newState;
    closePendingExchanges(0);
    sendResponse(
        exchange,
        new PageResponse(200, "The supplier is now " + newState.name().toLowerCase(Locale.ROOT)));
  }

  private void closePendingExchanges(int maxRemaining) {
    while (pendingExchanges.size() > maxRemaining) {
      pendingExchanges.remove().close();
    }
  }

  private static void sendResponse(HttpExchange exchange, PageResponse response)
      throws IOException {
    byte[] body = (response.text + "\n").getBytes(UTF_8);
    exchange.sendResponseHeaders(response.status, body.length);
    try (OutputStream out = exchange.getResponseBody()) {
      out.write(body);
    }
  }
}
