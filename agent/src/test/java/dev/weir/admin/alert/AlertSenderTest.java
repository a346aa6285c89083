package dev.weir.admin.alert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.weir.event.Event;
import dev.weir.event.EventPublisher;
import dev.weir.rule.settings.AlertSpec;
import dev.weir.rule.settings.AlertSpec.Format;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(60)
class AlertSenderTest {
  private record StubResponse(int status, String body) {}

  private static final StubResponse ACCEPTED =
      new StubResponse(200, "{\"errcode\":0,\"errmsg\":\"ok\"}");

  private final BlockingQueue<String> receivedBodies = new LinkedBlockingQueue<>();
  private final Queue<StubResponse> stubResponses = new ConcurrentLinkedQueue<>();
  private final Semaphore responsePermits = new Semaphore(1000);
  private HttpServer server;
  private AlertSender alertSender;

  @BeforeEach
  void startServer() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/send", this::handleRequest);
    server.start();
  }

  private void handleRequest(HttpExchange exchange) throws IOException {
    boolean isValidRequest =
        exchange.getRequestMethod().equals("POST")
            && "key=hunter2".equals(exchange.getRequestURI().getQuery())
            && exchange.getRequestHeaders().getFirst("Content-Type").startsWith("application/json");
    receivedBodies.add(
        isValidRequest
            ? new String(exchange.getRequestBody().readAllBytes(), UTF_8)
            : "invalid request");
    responsePermits.acquireUninterruptibly();
    StubResponse response = Objects.requireNonNullElse(stubResponses.poll(), ACCEPTED);
    exchange.sendResponseHeaders(response.status, 0);
    exchange.getResponseBody().write(response.body.getBytes(UTF_8));
    exchange.close();
  }

  @AfterEach
  void stopServer() {
    if (alertSender != null) {
      alertSender.close();
    }
    responsePermits.release(1000);
    server.stop(0);
  }

  private AlertSpec createSpec(Format format) {
    int port = server.getAddress().getPort();
    return new AlertSpec(URI.create("http://127.0.0.1:" + port + "/send?key=hunter2"), format);
  }

  private JsonObject postEvent(Format format, String text) throws Exception {
    AlertBatch batch = new AlertBatch();
    batch.add(Event.ofRule(Event.Kind.BREAKER_OPENED, "recs", text, "a3ce929d0e0e4736"), 2);
    WebhookClient.post(
        createSpec(format), WebhookPayloadFormatter.formatPayload(format, "web-1", batch));
    return JsonParser.object().from(receivedBodies.take());
  }

  @Test
  void jsonPayloadContainsStructuredEvents() throws Exception {
    JsonObject json = postEvent(Format.JSON, "a \"quoted\" text");

    assertThat(json).containsEntry("level", "warn").containsEntry("origin", "web-1");
    assertThat(json.getArray("events").getObject(0))
        .containsEntry("kind", "breaker-opened")
        .containsEntry("rule", "recs")
        .containsEntry("text", "a \"quoted\" text")
        .containsEntry("traceId", "a3ce929d0e0e4736")
        .containsEntry("folded", 2);
  }

  @Test
  void slackPayloadEscapesMentions() throws Exception {
    assertThat(postEvent(Format.SLACK, "<!channel> & *all*"))
        .containsOnlyKeys("text", "mrkdwn")
        .containsEntry("mrkdwn", false)
        .containsEntry(
            "text",
            "Weir on web-1\n[WARN] &lt;!channel&gt; &amp; *all* (trace a3ce929d0e0e4736) (after 2 more changes)");
  }

  @ParameterizedTest
  @EnumSource(names = {"DINGTALK", "WECOM"})
  void truncatesBotTextTo2048BytesAtCharacterBoundary(Format format) throws Exception {
    JsonObject json = postEvent(format, "<@boss> " + "熔😀".repeat(1000));

    assertThat(json).containsOnlyKeys("msgtype", "text").containsEntry("msgtype", "text");
    String content = json.getObject("text").getString("content");
    assertThat(content).matches("Weir on web-1\n\\[WARN] < @boss> [熔😀]+\\.\\.\\.");
    assertThat(content.getBytes(UTF_8).length).isBetween(2040, 2048);
  }

  @ParameterizedTest
  @EnumSource(names = {"DINGTALK", "WECOM"})
  void detectsBotErrorInStatus200Response(Format format) {
    stubResponses.add(
        new StubResponse(200, "{\"errcode\":310000,\"errmsg\":\"no keyword for hunter2\"}"));
    stubResponses.add(new StubResponse(200, "ok"));

    assertThatThrownBy(() -> postEvent(format, "text"))
        .hasMessage("the webhook returned errcode 310000");
    assertThatThrownBy(() -> postEvent(format, "text")).hasMessageContaining("alerts.format");
  }

  /** Skips unrelated payloads, since the engines of other tests may still publish events. */
  private JsonObject awaitPayloadContaining(String text)
      throws InterruptedException, JsonParserException {
    String body;
    do {
      body = receivedBodies.take();
    } while (!body.contains(text));
    return JsonParser.object().from(body);
  }

  @Test
  void retriesFailedPost() throws Exception {
    stubResponses.add(new StubResponse(503, "busy"));
    alertSender = AlertSender.start(createSpec(Format.JSON), "/etc/rules.conf", 1);

    EventPublisher.publish(Event.ofRule(Event.Kind.BREAKER_OPENED, "again", "text", null));

    String first = receivedBodies.take();
    assertThat(receivedBodies.take()).isEqualTo(first).contains("/etc/rules.conf");
  }

  @Test
  void hungWebhookDoesNotBlockPublishersAndBacklogIsOneBatch() throws Exception {
    responsePermits.drainPermits();
    alertSender = AlertSender.start(createSpec(Format.JSON), "/etc/rules.conf", 1);
    EventPublisher.publish(Event.ofRule(Event.Kind.BREAKER_OPENED, "hung", "text", null));
    receivedBodies.take();

    for (int i = 0; i < 50; i++) {
      EventPublisher.publish(Event.ofRule(Event.Kind.BREAKER_STAYS_OPEN, "r" + i, "backlog", null));
    }
    responsePermits.release(1000);

    assertThat(awaitPayloadContaining("backlog").getInt("omitted")).isGreaterThanOrEqualTo(40);
  }
}
