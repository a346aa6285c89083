package dev.weir.monitoring;

import static dev.weir.harness.Awaits.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import dev.weir.harness.ServerProcess;
import dev.weir.harness.TestHttpClient;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The files in docs/monitoring, against a real Prometheus that scrapes the example shop. */
class PrometheusIT {
  private static final Path MONITORING_DOCS_DIRECTORY = Jvm.PROJECT_ROOT.resolve("docs/monitoring");
  private static final Path PROMETHEUS = Path.of("/usr/bin/prometheus");
  private static final Path PROMTOOL = Path.of("/usr/bin/promtool");

  /** The example rules, extended so that every metric has a series. */
  private static final String RULES =
      """
      include "example.conf"
      admin { port = 0, token = hunter2 }
      redis.url = "%s"
      rules.login.limit.shared = true
      rules.supplier { retry = 2, fallback.body = "unknown" }
      rules."odd \\"name\\" \\\\ é" { inbound = "/catalogue", limit = 1/s, mode = observe }
      """;

  @BeforeAll
  static void requirePrograms() {
    ServerProcess.requireProgram(PROMETHEUS, "prometheus");
    ServerProcess.requireProgram(PROMTOOL, "prometheus");
  }

  private static void runPromtool(String input, String... arguments) throws Exception {
    var command = new ArrayList<>(List.of(PROMTOOL.toString()));
    command.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(command)
            .directory(MONITORING_DOCS_DIRECTORY.toFile())
            .redirectErrorStream(true)
            .start();
    try (var in = process.getOutputStream()) {
      in.write(input.getBytes(UTF_8));
    }
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }

  @Test
  void alertRulesPassPromtoolTests() throws Exception {
    runPromtool("", "test", "rules", "alerts-test.yml");
  }

  @Test
  void metricsPassLintAndEveryDashboardQueryHasData(@TempDir Path directory) throws Exception {
    Files.copy(Jvm.PROJECT_ROOT.resolve("rules.conf"), directory.resolve("example.conf"));
    try (StatusStubServer invalidRedisServer = new StatusStubServer(request -> 400);
        MonitoredApp app =
            new MonitoredApp(
                Jdk.JDK_17,
                directory,
                RULES.formatted(invalidRedisServer.getOrigin().replace("http", "redis")),
                MonitoredApp.SHOP_ARGUMENTS)) {
      app.jvm.err.awaitEntry("Redis is unreachable");
      TestHttpClient admin = app.awaitAdminClient();
      ServerProcess serverProcess = startPrometheus(admin);
      try {
        TestHttpClient prometheus = TestHttpClient.forPort(serverProcess.port);
        app.awaitServerClient("supplier");
        TestHttpClient shop = app.awaitServerClient("shop");
        shop.getStatuses(3, "/catalogue");

        String metrics = admin.get("/metrics", "Authorization", "Bearer hunter2").body();
        runPromtool(metrics, "check", "metrics");
        assertThat(metrics).contains("weir_redis_up 0");
        assertThat(readAlertMetricNames()).isNotEmpty().allMatch(metrics::contains);

        waitUntil(() ->
            assertThatCode(() -> prometheus.get("/"))
                .as(serverProcess::readLog)
                .doesNotThrowAnyException());
        List<String> queries = readDashboardQueries();
        assertThat(queries).hasSizeGreaterThan(10);
        for (String query : queries) {
          waitUntil(() -> {
            shop.getStatus("/catalogue");
            assertQueryReturnsNumber(prometheus, query);
          });
        }
      } finally {
        serverProcess.stop();
      }
    }
  }

  private static ServerProcess startPrometheus(TestHttpClient admin) throws Exception {
    ServerProcess serverProcess = new ServerProcess();
    Files.writeString(
        serverProcess.directory.resolve("prometheus.yml"),
        """
        scrape_configs:
          - job_name: weir
            scrape_interval: 1s
            authorization: { credentials: hunter2 }
            static_configs: [{ targets: ["%s"] }]
        """
            .formatted(admin.origin().substring("http://".length())));
    serverProcess.start(
        "KILL",
        PROMETHEUS.toString(),
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=data",
        "--web.listen-address=127.0.0.1:" + serverProcess.port);
    return serverProcess;
  }

  private static List<String> readAlertMetricNames() throws Exception {
    return Pattern.compile("weir_\\w+")
        .matcher(Files.readString(MONITORING_DOCS_DIRECTORY.resolve("alerts.yml")))
        .results()
        .map(MatchResult::group)
        .toList();
  }

  /** Returns the dashboard's queries, with Grafana's variables expanded as for "All". */
  private static List<String> readDashboardQueries() throws Exception {
    JsonObject dashboard =
        JsonParser.object()
            .from(Files.readString(MONITORING_DOCS_DIRECTORY.resolve("dashboard.json")));
    return dashboard.getArray("panels").stream()
        .flatMap(panel -> ((JsonObject) panel).getArray("targets").stream())
        .map(target -> ((JsonObject) target).getString("expr"))
        .map(query -> query.replaceAll("\\$__(rate_interval|range)", "1m"))
        .map(query -> query.replaceAll("\\$(job|instance|rule)", ".*"))
        .toList();
  }

  private static void assertQueryReturnsNumber(TestHttpClient prometheus, String query)
      throws Exception {
    var response = prometheus.get("/api/v1/query?query=" + URLEncoder.encode(query, UTF_8));
    assertThat(response.statusCode()).as("%s: %s", query, response.body()).isEqualTo(200);
    JsonArray series =
        JsonParser.object().from(response.body()).getObject("data").getArray("result");
    assertThat(series)
        .as(query)
        .anyMatch(result -> !((JsonObject) result).getArray("value").getString(1).equals("NaN"));
  }
}
