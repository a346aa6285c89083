package dev.weir.admin.http;

import static dev.weir.testing.AdminFixture.LOOPBACK;
import static dev.weir.testing.AdminFixture.findFreePort;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.weir.event.InternalErrors;
import dev.weir.testing.AdminFixture;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class AdminServiceTest {
  private static final String RULES =
      """
      alerts.webhook = "https://chat.example/hunter2"
      rules.gold {
        inbound = "/", when.header.X-Plan = hunter2, fallback.body = hunter2
        limit { rate = 1/s, per = header.X-Tenant, tiers.big { keys = [hunter2], rate = 2/s } }
      }\
      """;

  private final AdminFixture fixture = new AdminFixture();
  private final long initialInternalErrorCount = InternalErrors.getCount();
  private final List<Socket> sockets = new ArrayList<>();

  @BeforeEach
  void startAdmin() throws IOException {
    fixture.loadRules(findFreePort(), RULES);
    fixture.awaitListening();
  }

  @AfterEach
  void stopAdmin() throws IOException {
    fixture.close();
    for (Socket socket : sockets) {
      socket.close();
    }
    assertThat(InternalErrors.getCount())
        .as("internal errors")
        .isEqualTo(initialInternalErrorCount);
  }

  @ParameterizedTest
  @CsvSource({
    "localhost, 200",
    "LOCALHOST:8080, 200",
    "127.0.0.1:1, 200",
    "[::1]:9464, 200",
    "rebound.example, 403",
    "localhost.rebound.example, 403",
    "127.0.0.1.rebound.example:9464, 403",
    "10.0.0.1, 403",
    "'', 403"
  })
  void acceptsOnlyLoopbackHostWithoutToken(String host, int status) throws IOException {
    assertThat(fixture.get("/status.json", "Host: " + host)).startsWith("HTTP/1.1 " + status);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/", "/page.js", "/metrics", "/status.json"})
  void everyPathRequiresTokenAndOmitsSecrets(String path) throws IOException {
    fixture.loadRules(fixture.port, "admin.token = hunter2\n" + RULES);
    String basicCredentials = Base64.getEncoder().encodeToString("anyone:hunter2".getBytes(UTF_8));

    assertThat(fixture.get(path)).startsWith("HTTP/1.1 401").contains("WWW-Authenticate: Basic");
    for (String invalidAuthorization :
        List.of("Bearer hunter", "Bearer hunter22", "Basic !!", "hunter2", "")) {
      assertThat(fixture.get(path, "Authorization: " + invalidAuthorization))
          .startsWith("HTTP/1.1 401");
    }
    for (String validAuthorization : List.of("Bearer hunter2", "Basic " + basicCredentials)) {
      assertThat(fixture.get(path, "Host: app.example", "Authorization: " + validAuthorization))
          .startsWith("HTTP/1.1 200")
          .doesNotContain("hunter2");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "POST /metrics HTTP/1.1, 405",
    "DELETE / HTTP/1.1, 405",
    "GET /../Admin.class HTTP/1.1, 404",
    "GET /<script> HTTP/1.1, 404",
    "GET /status.json?history=%zz&history HTTP/1.1, 200",
    "GET //[ HTTP/1.1, 404",
    "GET, 400",
    "GET / SMTP/1.1, 400"
  })
  void respondsToInvalidRequestWithoutEchoingIt(String requestLine, int status) throws IOException {
    assertThat(fixture.sendRawRequest(requestLine + "\r\nHost: localhost\r\n\r\n"))
        .startsWith("HTTP/1.1 " + status)
        .doesNotContain("<script>");
  }

  @Test
  void rejectsOversizedHeaders() throws IOException {
    assertThat(fixture.get("/", "Cookie: " + "x".repeat(40_000))).startsWith("HTTP/1.1 431");
  }

  @Test
  void headHasNoBody() throws IOException {
    assertThat(fixture.sendRawRequest("HEAD / HTTP/1.0\nHost: localhost\n\n"))
        .startsWith("HTTP/1.1 200")
        .endsWith("\r\n\r\n");
  }

  @Test
  void incompleteRequestsDoNotBlockClientsAndOldestAreClosed() throws IOException {
    for (int i = 0; i < AdminHttpServer.MAX_CONNECTIONS + 5; i++) {
      connectAndSend("");
    }
    connectAndSend("GET / HT");

    assertThat(fixture.get("/metrics")).contains("weir_rules_valid");
    assertThat(sockets.get(0).getInputStream().read()).isNegative();
  }

  @Test
  void keepsListeningAfterThreadInterrupt() throws Exception {
    var listeners =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().equals("weir-admin"))
            .toList();

    for (Thread listener : listeners) {
      listener.interrupt();
      listener.join(100);
    }

    assertThat(listeners).anyMatch(Thread::isAlive);
    fixture.awaitListening();
  }

  @Test
  void slowReadersDoNotBlockClientsAndPendingResponsesAreBounded() throws IOException {
    byte[] largeBody = new byte[16 << 20];
    fixture.admin.registerEndpoint("/large", query -> AdminResponse.of("text/plain", largeBody));
    for (int i = 0; i <= AdminHttpServer.MAX_PENDING_RESPONSES; i++) {
      assertThat(
              connectAndSend("GET /large HTTP/1.1\r\nHost: localhost\r\n\r\n")
                  .getInputStream()
                  .read())
          .isEqualTo('H');
    }

    assertThat(fixture.get("/metrics")).contains("weir_rules_valid");
    assertThat(sockets.get(0).getInputStream().readAllBytes().length).isLessThan(largeBody.length);
    assertThat(fixture.get("/large").length()).isGreaterThan(largeBody.length);
  }

  private Socket connectAndSend(String request) throws IOException {
    Socket socket = new Socket();
    sockets.add(socket);
    socket.setReceiveBufferSize(65_536);
    socket.setSoTimeout(10_000);
    socket.connect(new InetSocketAddress(LOOPBACK, fixture.port));
    socket.getOutputStream().write(request.getBytes(UTF_8));
    return socket;
  }

  @Test
  void changingPortReleasesOldPort() throws IOException {
    int oldPort = fixture.port;

    fixture.loadRules(findFreePort(), RULES);

    fixture.awaitListening();
    assertThatCode(() -> new ServerSocket(oldPort, 1, LOOPBACK).close()).doesNotThrowAnyException();
  }
}
