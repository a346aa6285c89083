package dev.weir.discovery;

import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.harness.Libraries.COMMON;
import static dev.weir.harness.LoadGenerator.countAdmitted;
import static dev.weir.outbound.ClientLibraries.APACHE;
import static dev.weir.outbound.ClientLibraries.OKHTTP_4;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.host.EmptyResponseServer;
import com.example.fixture.outbound.AsyncJdkClient;
import com.example.fixture.outbound.AsyncOkHttp;
import com.example.fixture.outbound.BlockingJdkClient;
import com.example.fixture.outbound.BlockingOkHttp;
import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.Outbound;
import com.example.fixture.outbound.OutboundApp;
import com.example.fixture.outbound.UrlConnectionClient;
import com.example.fixture.outbound.apache.Apache3;
import com.example.fixture.outbound.apache.Apache4;
import com.example.fixture.outbound.apache.Apache5;
import com.example.fixture.outbound.apache.AsyncApache4;
import com.example.fixture.outbound.apache.AsyncApache5;
import com.sun.net.httpserver.HttpServer;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import dev.weir.harness.TestHttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Takes an unprotected application to enforced rules using only generated rules. */
class DiscoveryIT {
  private static final String DISCOVERY_SETTINGS = "discover = true\nadmin.port = 0\n";

  @TempDir Path directory;

  @Test
  @Timeout(120)
  void generatedShopRulesPassCheckAndRejectNoTraffic() throws Exception {
    writeFile("rules.conf", "admin.port = 0\nrules {}");
    String jar = Jvm.PROJECT_ROOT.resolve("example-apps/shop/target/shop.jar").toString();
    try (Jvm jvm =
        Jvm.start(Jdk.JDK_8, directory, ForkedApp.SHORT_DEBOUNCE_OPTION, "-jar", jar, "0")) {
      String supplier = getTextAfter(jvm.out.awaitEntry("supplier listening"), "http://");
      TestHttpClient shop =
          new TestHttpClient(getTextAfter(jvm.out.awaitEntry("shop listening"), "on "));
      runCommand(0, "attach", "" + jvm.getPid(), "rules.conf");
      String admin = getTextAfter(jvm.err.awaitEntry("admin page at"), "at ");
      assertThat(runCommand(1, "suggest", admin).err.getText()).contains("add discover = true");

      writeFile("rules.conf", DISCOVERY_SETTINGS);
      jvm.err.awaitEntry("discover changed");
      sendTraffic(shop);
      String draft = runCommand(0, "suggest", admin).out.getText();

      assertThat(draft)
          .contains("\"GET /catalogue\"", "\"GET /stock\"", "outbound = \"" + supplier + "\"")
          .contains("jdbc = \"jdbc:h2:mem:", "# 24 calls;")
          .doesNotContain("hush", "select", "wp-login", "owned");
      writeFile("draft.conf", draft);
      assertThat(runCommand(0, "check", "draft.conf").out.getText()).contains("mode = observe");

      // On a busy machine, the second run could exceed any timeout derived from the first.
      String draftWithLongTimeouts = draft.replaceAll("timeout = \\w+", "timeout = 1min");
      writeFile("draft.conf", draftWithLongTimeouts.replace("mode = observe", "mode = enforce"));
      writeFile("rules.conf", DISCOVERY_SETTINGS + "include \"draft.conf\"");
      jvm.err.awaitEntry("added get-catalogue");
      sendTraffic(shop);
      assertThat(jvm.err.getText()).doesNotContain("rejected");
    }
  }

  /**
   * The load stays within the minimum limits of a generated rule, however the two runs differ in
   * speed.
   */
  private static void sendTraffic(TestHttpClient shop) throws Exception {
    for (int round = 0; round < 3; round++) {
      assertThat(
              countAdmitted(
                  8, () -> shop.getStatus("/catalogue?key=hush", "Authorization", "hush") == 200))
          .isEqualTo(8);
      assertThat(shop.getStatus("/stock")).isEqualTo(200);
      Thread.sleep(1000);
    }
    assertThat(shop.getStatus("/wp-login.php")).isEqualTo(404);
    assertThat(shop.getStatus("/%22%7D%0Aowned%7B")).isEqualTo(404);
  }

  @Test
  void recordsCallCompletionForEveryHttpClient() throws Exception {
    HttpServer server = EmptyResponseServer.start();
    String url = "http://127.0.0.1:" + server.getAddress().getPort() + "/";
    var arguments =
        ForkedApp.buildArguments(
            List.of(Jvm.createAgentOption(writeFile("rules.conf", DISCOVERY_SETTINGS))),
            OutboundApp.class,
            COMMON,
            OKHTTP_4,
            APACHE);
    try (var app =
        new ForkedApp<>(Jvm.start(Jdk.JDK_17, directory, Map.of(), arguments), Outbound.class)) {
      TestHttpClient admin =
          new TestHttpClient(getTextAfter(app.jvm.err.awaitEntry("admin page at"), "at "));
      int callCount = 0;
      for (Class<?> client :
          List.of(
              UrlConnectionClient.class,
              BlockingJdkClient.class,
              AsyncJdkClient.class,
              BlockingOkHttp.class,
              AsyncOkHttp.class,
              Apache3.class,
              Apache4.class,
              AsyncApache4.class,
              Apache5.class,
              AsyncApache5.class)) {
        assertThat(app.remote.send(client.getName(), new ClientRequest("GET", url)).status)
            .isEqualTo(200);
        String completedPattern = "# " + ++callCount + " calls?; at most";
        waitUntil(() ->
            assertThat(admin.get("suggest.json").body())
                .as(client.getName())
                .containsPattern(completedPattern));
      }
    } finally {
      server.stop(0);
    }
  }

  private static String getTextAfter(String line, String text) {
    return line.substring(line.lastIndexOf(text) + text.length());
  }

  private Path writeFile(String name, String text) throws Exception {
    return Files.move(
        Files.writeString(directory.resolve("next.tmp"), text),
        directory.resolve(name),
        StandardCopyOption.ATOMIC_MOVE);
  }

  private Jvm runCommand(int expectedStatus, String... command) throws Exception {
    var arguments = Stream.concat(Stream.of("-jar", Jvm.AGENT_JAR.toString()), Stream.of(command));
    Jvm jvm = Jvm.start(Jdk.JDK_17, directory, Map.of(), arguments.toList());
    int actualStatus = jvm.awaitExitStatus();
    assertThat(actualStatus).as(jvm.err.getText()).isEqualTo(expectedStatus);
    return jvm;
  }
}
