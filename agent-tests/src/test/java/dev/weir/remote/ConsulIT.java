package dev.weir.remote;

import static dev.weir.harness.Awaits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.weir.harness.Jdk;
import dev.weir.harness.ServerProcess;
import dev.weir.harness.TestHttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Loads rules from a real Consul server that has ACLs enabled. */
class ConsulIT extends RemoteRulesTestBase {
  private static final String KEY = "/v1/kv/weir/shop";
  private static final String TOKEN = "hush-hush";

  ConsulIT() {
    super(Jdk.JDK_17);
  }

  @Test
  void pollsRawKeyWithToken() throws Exception {
    ServerProcess serverProcess =
        startConsul(ServerProcess.requireCondaProgram("consul", "CONSUL"));
    try {
      TestHttpClient consul = TestHttpClient.forPort(serverProcess.port);
      waitUntil(() ->
          assertThatCode(() -> sendKeyRequest(consul, "PUT", formatBlockingRules("first")))
              .as(serverProcess::readLog)
              .doesNotThrowAnyException());
      String url = "url = \"" + consul.origin() + KEY + "?raw\", poll = 100ms";

      configureRemote(url);
      log.awaitEntry("status 403");
      configureRemote(url + ", headers.X-Consul-Token = " + TOKEN);
      awaitPathBlocked("first");
      sendKeyRequest(consul, "PUT", formatBlockingRules("second"));
      awaitPathBlocked("second");
      sendKeyRequest(consul, "DELETE", "");
      log.awaitEntry("status 404");

      assertPathBlocked("second");
      assertThat(log.getText()).doesNotContain(TOKEN);
      removeRemote();
    } finally {
      serverProcess.stop();
    }
  }

  private static ServerProcess startConsul(Path program) throws Exception {
    ServerProcess serverProcess = new ServerProcess();
    // By default, Consul listens on fixed ports and contacts HashiCorp to check for updates.
    Files.writeString(
        serverProcess.directory.resolve("consul.hcl"),
        """
        disable_update_check = true
        bind_addr = "127.0.0.1"
        client_addr = "127.0.0.1"
        connect { enabled = false }
        ports { http = %d, server = %d, serf_lan = %d, serf_wan = -1, dns = -1, grpc = -1 }
        acl { enabled = true, default_policy = "deny", tokens { master = "%s" } }
        """
            .formatted(
                serverProcess.port,
                ServerProcess.findFreePort(),
                ServerProcess.findFreePort(),
                TOKEN));
    // The server may run as another user, who cannot access this user's home directory.
    Path copy = Files.copy(program, serverProcess.directory.resolve("consul"));
    serverProcess.start("KILL", copy.toString(), "agent", "-dev", "-config-file=consul.hcl");
    return serverProcess;
  }

  private static void sendKeyRequest(TestHttpClient consul, String method, String body)
      throws Exception {
    assertThat(consul.send(method, KEY, body, "X-Consul-Token", TOKEN).statusCode()).isEqualTo(200);
  }
}
