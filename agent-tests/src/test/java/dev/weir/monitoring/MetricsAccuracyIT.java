package dev.weir.monitoring;

import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.harness.LoadGenerator.countAdmitted;
import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonObject;
import com.sun.net.httpserver.HttpExchange;
import dev.weir.harness.Jdk;
import dev.weir.harness.TestHttpClient;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares Weir's metrics with the counts of a client of the application and of its upstream
 * server.
 */
class MetricsAccuracyIT {
  private static final String TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736";
  private static final String[] PATHS = {"/flaky", "/flaky", "/quota", "/down", "/dead"};
  private static final String RULES =
      """
      admin.port = 0
      rules {
        front { inbound = "/*", except = /broken, limit = 300/day }
        flaky { outbound = "127.0.0.1/flaky", retry { attempts = 2, backoff = 1ms, budget = 100% } }
        quota { outbound = "127.0.0.1/quota", limit = 25/day }
        down { outbound = "127.0.0.1/down", fallback.status = 203 }
        dead { outbound = "127.0.0.1/dead", breaker { consecutive-failures = 5, open-for = 1h } }
        hung { outbound = "127.0.0.1/hung", timeout = 50ms }
        broken { inbound = /broken, breaker { consecutive-failures = 1, open-for = 1h } }
      }\
      """;

  private final Map<String, Double> clientCounts = new ConcurrentHashMap<>();
  private final Map<String, Double> serverCounts = new ConcurrentHashMap<>();
  private final AtomicInteger flakyRequestCount = new AtomicInteger();

  private int handleRequest(HttpExchange exchange) {
    String path = exchange.getRequestURI().getPath();
    int status =
        switch (path) {
          case "/flaky" -> flakyRequestCount.incrementAndGet() % 3 == 0 ? 503 : 200;
          case "/quota" -> 200;
          case "/hung" -> StatusStubServer.NO_RESPONSE;
          default -> 500;
        };
    serverCounts.merge(path + " " + status, 1.0, Double::sum);
    return status;
  }

  private boolean sendRequest(TestHttpClient app, String path) throws Exception {
    int status = app.getStatus(path);
    clientCounts.merge(path + " " + status, 1.0, Double::sum);
    return status != 429;
  }

  private static double sumMatching(Map<String, Double> counts, String pattern) {
    return counts.entrySet().stream()
        .filter(count -> count.getKey().matches(pattern))
        .mapToDouble(Map.Entry::getValue)
        .sum();
  }

  private static String formatCallsSeries(String rule, String outcome) {
    return "weir_calls_total{outcome=\"%s\",rule=\"%s\"}".formatted(outcome, rule);
  }

  private static String formatRejectedSeries(String rule, String guard) {
    return "weir_refused_total{guard=\"%s\",mode=\"enforce\",rule=\"%s\"}".formatted(guard, rule);
  }

  @Test
  void metricsEqualClientAndServerCounts(@TempDir Path directory) throws Exception {
    try (StatusStubServer upstream = new StatusStubServer(this::handleRequest);
        MonitoredApp app =
            new MonitoredApp(
                Jdk.JDK_17, directory, RULES, MonitoredApp.createRelayArguments(upstream))) {
      TestHttpClient admin = app.awaitAdminClient();
      TestHttpClient relay = app.awaitServerClient("relay");
      AtomicInteger requestIndex = new AtomicInteger();

      countAdmitted(4, () -> sendRequest(relay, "/hung"));
      int admittedCount =
          countAdmitted(
              400, () -> sendRequest(relay, PATHS[requestIndex.getAndIncrement() % PATHS.length]));

      assertThat(admittedCount).isEqualTo(296);
      waitUntil(() -> assertMetricsMatchCounts(MonitoredApp.fetchMetrics(admin)));
      assertBreakerOpenedEventHasTraceId(relay, admin);
    }
  }

  private void assertMetricsMatchCounts(Map<String, Double> metrics) {
    double flakyCalls = sumMatching(clientCounts, "/flaky (200|503)");
    Map<String, Double> expectedMetrics =
        Map.ofEntries(
            Map.entry(formatCallsSeries("front", "success"), sumMatching(clientCounts, ".* 2..")),
            Map.entry(formatCallsSeries("front", "failure"), sumMatching(clientCounts, ".* 5..")),
            Map.entry(formatRejectedSeries("front", "limit"), sumMatching(clientCounts, ".* 429")),
            Map.entry("weir_call_duration_seconds_count{rule=\"front\"}", 300.0),
            Map.entry(
                formatCallsSeries("flaky", "success"), sumMatching(serverCounts, "/flaky 200")),
            Map.entry(
                formatCallsSeries("flaky", "failure"), sumMatching(serverCounts, "/flaky 503")),
            Map.entry(
                "weir_retries_total{rule=\"flaky\"}",
                sumMatching(serverCounts, "/flaky .*") - flakyCalls),
            Map.entry(
                formatCallsSeries("quota", "success"), sumMatching(serverCounts, "/quota 200")),
            Map.entry(
                formatRejectedSeries("quota", "limit"), sumMatching(clientCounts, "/quota 502")),
            Map.entry(formatCallsSeries("down", "failure"), sumMatching(serverCounts, "/down 500")),
            Map.entry(
                "weir_fallbacks_total{rule=\"down\"}", sumMatching(clientCounts, "/down 203")),
            Map.entry(formatCallsSeries("dead", "failure"), sumMatching(serverCounts, "/dead 500")),
            Map.entry(
                formatRejectedSeries("dead", "breaker"), sumMatching(clientCounts, "/dead 502")),
            Map.entry("weir_breakers{rule=\"dead\",state=\"open\"}", 1.0),
            Map.entry(formatCallsSeries("hung", "failure"), sumMatching(clientCounts, "/hung 504")),
            Map.entry(
                "weir_timeouts_total{rule=\"hung\"}", sumMatching(clientCounts, "/hung 504")));

    assertThat(expectedMetrics.values()).allMatch(count -> count > 0);
    assertThat(metrics).containsAllEntriesOf(expectedMetrics);
    assertThat(sumMatching(metrics, "weir_in_flight.*|weir_internal.*|.*cancelled.*")).isZero();
  }

  private static void assertBreakerOpenedEventHasTraceId(TestHttpClient relay, TestHttpClient admin)
      throws Exception {
    relay.getStatus("/broken", "traceparent", "00-" + TRACE_ID + "-00f067aa0ba902b7-01");
    waitUntil(() ->
        assertThat(MonitoredApp.fetchJson(admin, "/status.json").getArray("events"))
            .anySatisfy(event ->
                assertThat((JsonObject) event)
                    .containsEntry("rule", "broken")
                    .containsEntry("kind", "breaker-opened")
                    .containsEntry("traceId", TRACE_ID)));
  }
}
