package dev.weir.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.awaitility.Awaitility.await;

import dev.weir.admin.AdminService;
import dev.weir.engine.Engine;
import dev.weir.rule.RuleSet;
import dev.weir.time.AgentScheduler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;

/** An engine and its admin port, in this JVM. */
public final class AdminFixture implements AutoCloseable {
  public static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final AgentScheduler SCHEDULER = new AgentScheduler();

  public final Engine engine = new Engine(new ManualClock(), SCHEDULER);
  public final AdminService admin = new AdminService(engine, "/etc/rules.conf");
  public int port;

  public static int findFreePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, LOOPBACK)) {
      return socket.getLocalPort();
    }
  }

  /** Loads {@code rulesText} with {@code admin.port} set to {@code requestedPort}. */
  public void loadRules(int requestedPort, String rulesText) {
    port = requestedPort;
    RuleSet rules = TestRules.parseFile("admin.port = " + port + "\n" + rulesText);
    engine.applyRules(rules);
    admin.startListening(rules.monitoring.admin);
  }

  public void awaitListening() {
    await()
        .atMost(Duration.ofSeconds(30))
        .pollInterval(Duration.ofMillis(10))
        .untilAsserted(() -> assertThatCode(() -> get("/page.css")).doesNotThrowAnyException());
  }

  /** Returns the raw response, including the status line and headers. */
  public String get(String path, String... headers) throws IOException {
    String headerLines = headers.length == 0 ? "Host: localhost" : String.join("\r\n", headers);
    return sendRawRequest("GET " + path + " HTTP/1.1\r\n" + headerLines + "\r\n\r\n");
  }

  public String sendRawRequest(String request) throws IOException {
    try (Socket socket = new Socket(LOOPBACK, port)) {
      socket.setSoTimeout(30_000);
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  @Override
  public void close() {
    admin.close();
  }
}
