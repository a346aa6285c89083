package dev.weir.host;

import static dev.weir.harness.Awaits.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.weir.harness.ServerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The services that one test app uses: an upstream server, a remote rules source, a webhook and a
 * Redis namespace.
 */
final class ExternalServices implements AutoCloseable {
  private static final String REDIS_SERVER = "/usr/bin/redis-server";
  private static final String REDIS_CLI = "/usr/bin/redis-cli";
  private static final String RULES = contentOf(ExternalServices.class.getResource("rules.conf"));

  private static ServerProcess redis;

  final List<String> alerts = new CopyOnWriteArrayList<>();

  private final String namespace = UUID.randomUUID().toString();
  private final AtomicInteger flakyCallCount = new AtomicInteger();
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1000);

  ExternalServices() throws IOException {
    server.createContext("/", exchange -> sendResponse(exchange, 200, "ok"));
    server.createContext("/hang", exchange -> {});
    server.createContext(
        "/flaky",
        exchange ->
            sendResponse(exchange, flakyCallCount.incrementAndGet() % 2 == 0 ? 200 : 503, "ok"));
    server.createContext("/rules", exchange -> sendResponse(exchange, 200, RULES));
    server.createContext(
        "/hook",
        exchange -> {
          alerts.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          sendResponse(exchange, 200, "ok");
        });
    server.start();
  }

  private static void sendResponse(HttpExchange exchange, int status, String text)
      throws IOException {
    try (exchange) {
      byte[] body = text.getBytes(UTF_8);
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  static synchronized int getRedisPort() throws IOException {
    if (redis == null) {
      ServerProcess.requireProgram(Path.of(REDIS_SERVER), "redis-server");
      redis = new ServerProcess();
      redis.start(
          "KILL", REDIS_SERVER, "--bind", "127.0.0.1", "--port", "" + redis.port, "--save", "");
      waitUntil(() -> assertThat(redis.readLog()).contains("Ready to accept"));
    }
    return redis.port;
  }

  String getOrigin() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Returns a rules file with every kind of rule and every feature enabled. */
  String formatAllFeaturesRules(int adminPort) throws IOException {
    return """
    admin.port = %d
    discover = true
    alerts { webhook = "%s/hook", format = slack }
    remote { url = "%2$s/rules", timeout = 30s, allow-insecure = true }
    redis { url = "redis://127.0.0.1:%d", namespace = "%s", timeout = 30s }
    %s\
    """
        .formatted(adminPort, getOrigin(), getRedisPort(), namespace, RULES);
  }

  /**
   * Returns the number of JVMs in the Redis member set, each of which has a share of the limits.
   */
  int getFleetSize() throws IOException {
    ServerProcess.requireProgram(Path.of(REDIS_CLI), "redis-tools");
    Process redisCli =
        new ProcessBuilder(REDIS_CLI, "-p", "" + getRedisPort(), "zcard", namespace + ":v1:members")
            .start();
    return Integer.parseInt(redisCli.inputReader().readLine());
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
