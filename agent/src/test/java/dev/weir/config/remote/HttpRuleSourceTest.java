package dev.weir.config.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import dev.weir.config.RemoteRulesContent;
import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.event.EventPublisher;
import dev.weir.event.HealthStatus;
import dev.weir.rule.RuleSet;
import dev.weir.testing.TestRules;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpRuleSourceTest {
  private static final String PER_IP_RULES =
      "rules { by-ip { inbound = \"/\", limit { rate = 1/s, per = ip } } }";

  private record StubResponse(int status, String body, Map<String, String> headers) {}

  /** Returns the same response for every path. */
  private static final class StubServer implements AutoCloseable {
    final HttpServer httpServer =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    final BlockingQueue<Headers> requests = new LinkedBlockingQueue<>();
    volatile StubResponse response;

    StubServer(String rule) throws IOException {
      setResponse(200, formatRules(rule));
      httpServer.createContext(
          "/",
          exchange -> {
            try (exchange) {
              StubResponse currentResponse = response;
              requests.add(exchange.getRequestHeaders());
              currentResponse.headers.forEach(exchange.getResponseHeaders()::set);
              exchange.sendResponseHeaders(
                  currentResponse.status, currentResponse.body.isEmpty() ? -1 : 0);
              exchange.getResponseBody().write(currentResponse.body.getBytes(UTF_8));
            }
          });
      httpServer.start();
    }

    void setResponse(int status, String body) {
      response = new StubResponse(status, body, Map.of());
    }

    String getUrl() {
      return "http://127.0.0.1:" + httpServer.getAddress().getPort() + "/shop";
    }

    /** Returns a request that was sent after the current response had been processed. */
    Headers awaitSubsequentRequest() throws InterruptedException {
      requests.clear();
      takeNext(requests);
      takeNext(requests);
      return takeNext(requests);
    }

    @Override
    public void close() {
      httpServer.stop(0);
    }
  }

  @AutoClose private final StubServer server = new StubServer("first");
  @AutoClose private final StubServer otherServer = new StubServer("other");

  /** The rule names of each applied rule set, and each event, in order. */
  private final BlockingQueue<String> notifications = new LinkedBlockingQueue<>();

  private final RemoteRulesCoordinator coordinator =
      new RemoteRulesCoordinator((source, ruleSet) ->
          notifications.add(ruleSet.rules.stream().map(rule -> rule.name).toList().toString()));

  HttpRuleSourceTest() throws IOException {
    EventPublisher.setListener(event -> {
      // Engines of earlier tests may still be publishing.
      if (event.message.contains(server.getUrl())) {
        notifications.add(event.message + " " + event.details);
      }
    });
  }

  @AfterEach
  void stopFetching() {
    coordinator.startFetching(RuleSet.EMPTY);
    EventPublisher.setListener(null);
    assertThat(notifications).isEmpty();
  }

  private static String formatRules(String name) {
    return "rules { " + name + " { inbound = \"/\", limit = 1/s } }";
  }

  private static RuleSet parseFileRules(StubServer server, String settings, String topLevel) {
    return TestRules.parseFile(
        "remote { url = \"%s?token=hush\", poll = 100ms, timeout = 1min\n%s }\n%s\n%s"
            .formatted(server.getUrl(), settings, topLevel, formatRules("local")));
  }

  private static <T> T takeNext(BlockingQueue<T> queue) throws InterruptedException {
    T item = queue.poll(30, SECONDS);
    assertThat(item).isNotNull();
    return item;
  }

  private void startFetchingAndExpect(String settings, String expected)
      throws InterruptedException {
    coordinator.startFetching(parseFileRules(server, settings, ""));
    assertThat(takeNext(notifications)).contains(expected);
  }

  @Test
  void eachChangeIsAppliedOnce() throws Exception {
    startFetchingAndExpect("", "[first]");
    server.awaitSubsequentRequest();

    server.setResponse(200, formatRules("second"));

    assertThat(takeNext(notifications)).isEqualTo("[second]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ETag | \"v1\" | If-None-Match",
        "Last-Modified | Sat, 01 Jan 2000 00:00:00 GMT | If-Modified-Since"
      })
  void pollsAreConditional(String responseHeader, String value, String requestHeader)
      throws Exception {
    server.response = new StubResponse(200, formatRules("first"), Map.of(responseHeader, value));
    startFetchingAndExpect("", "[first]");

    server.setResponse(304, "");

    assertThat(server.awaitSubsequentRequest().getFirst(requestHeader)).isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          404 | rules {}              | was not found (status 404)
          200 | <html>Sign in</html>  | is a web page
          200 | ''                    | is empty
          200 | rules { r { limit = 1 | remote:1:
          """)
  void rejectsInvalidContentOnceAndKeepsLastValidRules(
      int status, String body, String expectedError) throws Exception {
    startFetchingAndExpect("", "[first]");

    server.setResponse(status, body);
    assertThat(takeNext(notifications))
        .contains(server.getUrl() + " rejected", expectedError)
        .doesNotContain("hush");
    server.awaitSubsequentRequest();
    coordinator.onFileChanged(parseFileRules(server, "", "mode = observe"));
    assertThat(takeNext(notifications)).isEqualTo("[first]");

    server.setResponse(200, formatRules("first"));
    assertThat(takeNext(notifications)).isEqualTo("[first]");
  }

  @Test
  void rejectsContentOverSizeLimit() throws Exception {
    server.setResponse(200, formatRules("first") + " ".repeat(RemoteRulesContent.MAX_BYTES));

    startFetchingAndExpect("", "is larger than 8 MB");
  }

  @Test
  void reportsOutageOnceAndThenRecovery() throws Exception {
    startFetchingAndExpect("", "[first]");

    server.setResponse(503, "rules {}");
    assertThat(takeNext(notifications))
        .contains("cannot read", "status 503")
        .doesNotContain("hush");
    server.awaitSubsequentRequest();

    server.setResponse(200, formatRules("first"));
    assertThat(takeNext(notifications)).contains("can read " + server.getUrl() + " again");
  }

  @Test
  void credentialsDoNotFollowARedirectToAnotherOrigin() throws Exception {
    server.response = new StubResponse(302, "", Map.of("Location", otherServer.getUrl()));

    startFetchingAndExpect("user = me, password = hush, headers.X-Token = hush", "[other]");

    assertThat(takeNext(server.requests)).containsKeys("Authorization", "X-token");
    assertThat(takeNext(otherServer.requests)).doesNotContainKeys("Authorization", "X-token");
  }

  @Test
  void sendsCredentialsOnSameOriginRedirectsUpToLimit() throws Exception {
    server.response = new StubResponse(307, "", Map.of("Location", "/moved"));

    startFetchingAndExpect("headers.X-Token = hush", "more than 5 redirects");

    assertThat(server.requests)
        .hasSizeGreaterThan(5)
        .allMatch(headers -> headers.containsKey("X-Token"));
  }

  @Test
  void redirectToInvalidPortIsOutageNotInternalError() throws Exception {
    server.response = new StubResponse(302, "", Map.of("Location", "http://127.0.0.1:99999/"));

    startFetchingAndExpect("", "a redirect with a missing or invalid Location");
  }

  @Test
  void extractsRulesFromJsonField() throws Exception {
    String content = formatRules("inner").replace("\"", "\\\"");
    server.setResponse(200, "{\"code\": 0, \"data\": {\"content\": \"" + content + "\"}}");
    startFetchingAndExpect("field = data.content", "[inner]");

    server.setResponse(200, "{\"code\": 20004, \"data\": null}");
    assertThat(takeNext(notifications)).contains("has no text at data.content");

    server.setResponse(200, "[".repeat(100_000));
    assertThat(takeNext(notifications)).contains("not the JSON that was expected");
  }

  @Test
  void keepsRemoteRulesUntilNewSourceRespondsOrRemoteIsRemoved() throws Exception {
    startFetchingAndExpect("", "[first]");

    coordinator.onFileChanged(parseFileRules(otherServer, "", ""));
    assertThat(takeNext(notifications)).isEqualTo("[first]");
    assertThat(takeNext(notifications)).isEqualTo("[other]");

    coordinator.onFileChanged(TestRules.parseFile(formatRules("local")));
    assertThat(takeNext(notifications)).isEqualTo("[local]");
  }

  @Test
  void fileChangeCanFixButNotInvalidateRemoteRules() throws Exception {
    server.setResponse(200, PER_IP_RULES);
    startFetchingAndExpect("", "trusted-proxies");

    coordinator.onFileChanged(parseFileRules(server, "", "trusted-proxies = []"));
    assertThat(takeNext(notifications)).isEqualTo("[by-ip]");
    assertThat(HealthStatus.getUnresolvedRejections())
        .noneMatch(event -> event.message.contains(server.getUrl()));

    assertThatThrownBy(() -> coordinator.onFileChanged(parseFileRules(server, "", "")))
        .isInstanceOf(InvalidRulesException.class)
        .hasMessageContaining("trusted-proxies");
  }
}
