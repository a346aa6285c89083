package dev.weir.monitoring;

import static dev.weir.harness.Awaits.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.fixture.monitoring.LateLoggingAndJmxApp;
import com.example.fixture.monitoring.Relay;
import dev.weir.harness.Jdk;
import dev.weir.harness.TestHttpClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The admin port, alerts and the log file do not affect the application. */
class MonitoringIsolationIT {
  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource(names = {"JDK_8", "JDK_17", "JDK_25"})
  void monitoringBypassesRulesStartsNoLoggingOrJmxAndAllowsJvmExit(Jdk jdk) throws Exception {
    List<String> alerts = new CopyOnWriteArrayList<>();
    try (StatusStubServer webhook =
        new StatusStubServer(exchange -> {
          alerts.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          return 200;
        })) {
      String rules =
          """
          admin.port = 0
          alerts { webhook = "%s/hook", format = slack }
          rules {
            in { inbound = "/**", limit = 0/s }
            out { outbound = "*", limit = 0/s }
          }
          """
              .formatted(webhook.getOrigin());
      try (MonitoredApp app =
          new MonitoredApp(
              jdk,
              directory,
              rules,
              "-cp",
              MonitoredApp.FIXTURES_CLASS_PATH,
              LateLoggingAndJmxApp.class.getName())) {
        TestHttpClient admin = app.awaitAdminClient();
        assertThat(app.reloadRules(rules + "mode = loud")).contains("rejected");

        assertThat(List.of(admin.getStatus("/"), admin.getStatus("/status.json")))
            .containsOnly(200);
        assertThat(MonitoredApp.fetchMetrics(admin)).containsEntry("weir_rules_valid", 0.0);
        waitUntil(() -> assertThat(alerts).singleElement().asString().contains("rules.conf:7"));

        Files.createFile(directory.resolve("go"));
        assertThat(app.jvm.out.awaitEntry("own logging"))
            .isEqualTo("own logging true, own JMX true");
        assertThat(app.jvm.awaitExitStatus()).isZero();
      }
    }
  }

  @Test
  void reloadsOpenMoveAndCloseAdminPortWithoutResettingLimit() throws Exception {
    String rules = "rules.front { inbound = \"/**\", limit = 4/day }\n";
    Path classLoadLog = directory.resolve("classes.txt");
    try (StatusStubServer upstream = new StatusStubServer(request -> 200);
        MonitoredApp app =
            new MonitoredApp(
                Jdk.JDK_17,
                directory,
                rules,
                "-Xlog:class+load:file=" + classLoadLog,
                "-cp",
                MonitoredApp.FIXTURES_CLASS_PATH,
                Relay.class.getName(),
                upstream.getOrigin())) {
      TestHttpClient relay = app.awaitServerClient("relay");
      assertThat(relay.getStatus("/")).isEqualTo(200);
      String[] monitoringClasses = {
        "dev.weir.admin.", "prometheus", "nanojson", "dev.weir.guard.metrics.CallMetricsRecorder"
      };
      assertThat(Files.readString(classLoadLog)).doesNotContain(monitoringClasses);

      assertThat(app.reloadRules(rules + "admin.port = 0")).endsWith("admin changed");
      TestHttpClient firstAdmin = app.awaitAdminClient();
      assertThat(relay.getStatus("/")).isEqualTo(200);
      assertAdmitted(firstAdmin, 1);
      assertThat(firstAdmin.getStatus("/status.json")).isEqualTo(200);
      assertThat(Files.readString(classLoadLog)).contains(monitoringClasses);

      try (ServerSocket occupiedSocket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        app.reloadRules(rules + "admin.port = " + occupiedSocket.getLocalPort());
        assertThat(app.jvm.err.awaitEntry("admin cannot listen"))
            .contains(":" + occupiedSocket.getLocalPort());
        assertThat(relay.getStatus("/")).isEqualTo(200);
      }
      TestHttpClient secondAdmin = app.awaitAdminClient();
      assertAdmitted(secondAdmin, 2);
      assertThatThrownBy(() -> firstAdmin.getStatus("/")).isInstanceOf(IOException.class);

      app.saveRules(rules + "log.file = weir.log");
      waitUntil(
          () -> assertThat(directory.resolve("weir.log")).content().contains("admin changed"));
      waitUntil(() ->
          assertThatThrownBy(() -> secondAdmin.getStatus("/")).isInstanceOf(IOException.class));
      assertThat(relay.getStatuses(2, "/")).containsExactly(200, 429);
    }
  }

  private static void assertAdmitted(TestHttpClient admin, double expectedCount) {
    waitUntil(() ->
        assertThat(MonitoredApp.fetchMetrics(admin))
            .containsEntry("weir_calls_total{outcome=\"success\",rule=\"front\"}", expectedCount));
  }
}
