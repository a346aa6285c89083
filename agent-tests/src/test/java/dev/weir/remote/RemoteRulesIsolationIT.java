package dev.weir.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.inbound.JdkServerFixture;
import com.example.fixture.inbound.WebServerFixture;
import com.example.fixture.remote.LateHttpSettingsApp;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import dev.weir.harness.TestHttpClient;
import dev.weir.outbound.TestCertificate;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Fetching remote rules does not affect the application. */
class RemoteRulesIsolationIT {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final String REJECT_OUTBOUND_RULES =
      "rules { %s { outbound = \"*\", limit = 0/s } }";

  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource(names = {"JDK_8", "JDK_17", "JDK_25"})
  void fetchesBypassRulesAndDoNotTouchJvmHttpState(Jdk jdk) throws Exception {
    var rules = new AtomicReference<>(REJECT_OUTBOUND_RULES.formatted("first"));
    HttpsServer server = startRulesServer(rules);
    int port = server.getAddress().getPort();
    Files.writeString(directory.resolve("ca.pem"), TestCertificate.getCertificatePem());
    Path file =
        writeRules(
            "remote { url = \"https://127.0.0.1:%d/\", ca-file = ca.pem, poll = 100ms, timeout = 1min }\n%s"
                .formatted(port, REJECT_OUTBOUND_RULES.formatted("local")));

    try (Jvm jvm =
        Jvm.start(
            jdk,
            directory,
            Jvm.createAgentOption(file),
            "-cp",
            Jvm.FIXTURE_CLASSES.toString(),
            LateHttpSettingsApp.class.getName(),
            TestCertificate.KEY_STORE_FILE.toString(),
            TestCertificate.PASSWORD,
            Integer.toString(port))) {
      jvm.out.awaitEntry("running");
      jvm.err.awaitEntry("added first");
      Files.createFile(directory.resolve("go"));
      assertThat(jvm.out.awaitEntry("logging by")).endsWith("CustomLogManager");
      jvm.out.awaitEntry("all settings applied");

      for (String name : List.of("second", "third")) {
        rules.set(REJECT_OUTBOUND_RULES.formatted(name));
        jvm.err.awaitEntry("added " + name);
      }
      assertThat(jvm.err.getText()).doesNotContain("rejected");
    } finally {
      server.stop(0);
    }
  }

  @Test
  void startsWithFileRulesWhenSourceIsUnresponsive() throws Exception {
    try (ServerSocket unresponsiveServer = new ServerSocket(0, 1, LOOPBACK);
        ForkedApp<WebServerFixture> app =
            startWebApp(
                "remote { url = \"etcd://127.0.0.1:%d/k\", timeout = 1h }\n%s"
                    .formatted(
                        unresponsiveServer.getLocalPort(),
                        RemoteRulesTestBase.formatBlockingRules("local")))) {
      assertThat(TestHttpClient.forPort(app.remote.getPort()).getStatus("/app/local"))
          .isEqualTo(429);
      assertThat(readClassLoadLog()).contains("dev.weir.config.remote.");
    }
  }

  @Test
  void loadsNoRemoteOrDiscoveryClassesUnlessConfigured() throws Exception {
    try (ForkedApp<WebServerFixture> app =
        startWebApp(RemoteRulesTestBase.formatBlockingRules("local"))) {
      app.reloadRules(
          directory.resolve("rules.conf"), RemoteRulesTestBase.formatBlockingRules("other"));

      assertThat(readClassLoadLog().lines())
          .anyMatch(line -> line.contains("dev.weir.boot."))
          .noneMatch(line ->
              line.matches(
                  ".*(dev\\.weir\\.(config\\.remote|net|discovery|[\\w.]+\\.(Discovery|Remote))|\\.core5\\.).*"));
    }
  }

  private ForkedApp<WebServerFixture> startWebApp(String rules) throws Exception {
    var options =
        List.of(
            ForkedApp.SHORT_DEBOUNCE_OPTION,
            "-Xlog:class+load:classes.log",
            Jvm.createAgentOption(writeRules(rules)));
    return new ForkedApp<>(
        Jvm.start(
            Jdk.JDK_17,
            directory,
            Map.of(),
            ForkedApp.buildArguments(options, JdkServerFixture.class)),
        WebServerFixture.class);
  }

  private String readClassLoadLog() throws Exception {
    return Files.readString(directory.resolve("classes.log"));
  }

  private Path writeRules(String rules) throws Exception {
    return Files.writeString(directory.resolve("rules.conf"), rules);
  }

  private static HttpsServer startRulesServer(AtomicReference<String> rules) throws Exception {
    HttpsServer server = HttpsServer.create(new InetSocketAddress(LOOPBACK, 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(TestCertificate.SERVER_CONTEXT));
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(rules.get().getBytes(UTF_8));
          }
        });
    server.start();
    return server;
  }
}
