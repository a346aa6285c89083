package dev.weir.remote;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.inbound.JdkServerFixture;
import com.example.fixture.inbound.WebServerFixture;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.SharedAppSuite;
import dev.weir.harness.TestHttpClient;
import java.nio.file.Path;
import java.util.List;

/**
 * Runs a web application whose rule sets each block one path, so that a request shows which rules
 * are in force.
 */
abstract class RemoteRulesTestBase extends SharedAppSuite<WebServerFixture> {
  RemoteRulesTestBase(Jdk jdk) {
    super(jdk, WebServerFixture.class);
  }

  @Override
  protected List<String> getJvmArguments(Path directory) {
    return ForkedApp.buildArguments(List.of(), JdkServerFixture.class);
  }

  static String formatBlockingRules(String name) {
    return "rules { %1$s { inbound = \"/app/%1$s\", limit = 0/s } }".formatted(name);
  }

  void configureRemote(String settings) throws Exception {
    loadRulesText("remote { " + settings + " }\n" + formatBlockingRules("local"));
  }

  void removeRemote() throws Exception {
    loadRulesText("rules {}");
  }

  void awaitPathBlocked(String name) throws Exception {
    log.awaitEntry(": added " + name + ";");
    assertPathBlocked(name);
  }

  void assertPathBlocked(String name) throws Exception {
    assertThat(TestHttpClient.forPort(app.getPort()).getStatus("/app/" + name)).isEqualTo(429);
  }
}
