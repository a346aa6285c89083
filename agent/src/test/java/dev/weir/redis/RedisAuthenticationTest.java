package dev.weir.redis;

import static dev.weir.event.Event.Kind.REDIS_LOST;
import static dev.weir.testing.Programs.requireProgram;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Passwords, ACL users and TLS. */
class RedisAuthenticationTest extends RedisFixture {
  private static final String LIMIT_OF_TEN = formatSharedLimit("rate = 10/day");

  private static String getLatestOutageMessage(int port) {
    return getEventMessages(REDIS_LOST, port).get(0);
  }

  @Test
  void sendsPasswordFromUrlOrPasswordSetting() {
    redis.executeCommand("CONFIG", "SET", "requirepass", "p@ss/w+rd");
    String urlWithPassword = "redis://:p%40ss%2Fw+rd@" + redis.getAddress();
    assertThat(
            startNode(formatRedisSettings(urlWithPassword, LONG_TIMEOUT), LIMIT_OF_TEN)
                .isRedisReachable())
        .isTrue();
    assertThat(
            startNode(
                    formatRedisSettings(
                        redis.getUrl(), LONG_TIMEOUT + ", password = \"p@ss/w+rd\""),
                    LIMIT_OF_TEN)
                .isRedisReachable())
        .isTrue();
  }

  @Test
  void wrongPasswordIsReportedRedactedAndFixedByReload() {
    redis.executeCommand("CONFIG", "SET", "requirepass", "right");
    AgentInstance node =
        startNode(
            formatRedisSettings(redis.getUrl(), LONG_TIMEOUT + ", password = hunter2"),
            LIMIT_OF_TEN);
    assertThat(getLatestOutageMessage(redis.port)).contains("WRONGPASS").doesNotContain("hunter2");
    node.reload(
        formatRedisSettings(redis.getUrl(), LONG_TIMEOUT + ", password = right"), LIMIT_OF_TEN);
    assertThat(node.isRedisReachable()).isTrue();
  }

  @Test
  void passwordEchoedByServerIsNotLogged() throws IOException {
    RedisServer server = closeAfterTest(new RedisServer(directory, "rename-command AUTH \"\""));
    startNode(formatRedisSettings(server.getUrl(), "password = hunter2"), LIMIT_OF_TEN);
    assertThat(getLatestOutageMessage(server.port))
        .contains("unknown command")
        .doesNotContain("hunter2");
  }

  @Test
  void documentedAclIsSufficient() {
    redis.addDocumentedUser();
    redis.executeCommand("ACL", "SETUSER", "default", "-@all");
    AgentInstance node =
        startNode(
            formatRedisSettings("redis://weir:secret@" + redis.getAddress() + "/2", LONG_TIMEOUT),
            LIMIT_OF_TEN);
    assertThat(node.isRedisReachable()).isTrue();
    assertThat(node.attemptCalls("", 20)).isEqualTo(10);
  }

  @Test
  void tlsVerifiesCaAndHostnameAndSendsClientCertificate() throws Exception {
    createCertificate("server", "DNS:localhost");
    createCertificate("client", "DNS:client");
    runOpenssl(
        "pkcs12 -export -in client.pem -inkey client.key -out client.p12 -passout pass:lock");
    int port = RedisServer.findFreePort();
    closeAfterTest(
        new RedisServer(
            directory,
            """
            tls-port %d
            tls-cert-file ../server.pem
            tls-key-file ../server.key
            tls-ca-cert-file ../client.pem
            """
                .formatted(port)));
    String trustSettings = ", ca-file = \"%s\"".formatted(directory.resolve("server.pem"));
    String clientCertificateSettings =
        ", key-store = \"%s\", key-store-password = lock"
            .formatted(directory.resolve("client.p12"));
    String matchingHostSettings = formatRedisSettings("rediss://localhost:" + port, LONG_TIMEOUT);

    assertThat(
            startNode(
                    matchingHostSettings + trustSettings + clientCertificateSettings, LIMIT_OF_TEN)
                .isRedisReachable())
        .isTrue();
    assertThat(startNode(matchingHostSettings + trustSettings, LIMIT_OF_TEN).isRedisReachable())
        .isFalse();
    assertThat(
            startNode(matchingHostSettings + clientCertificateSettings, LIMIT_OF_TEN)
                .isRedisReachable())
        .isFalse();
    assertThat(getLatestOutageMessage(port)).contains("PKIX");
    String mismatchedHostSettings = formatRedisSettings("rediss://127.0.0.1:" + port, LONG_TIMEOUT);
    assertThat(
            startNode(
                    mismatchedHostSettings + trustSettings + clientCertificateSettings,
                    LIMIT_OF_TEN)
                .isRedisReachable())
        .isFalse();
    assertThat(getLatestOutageMessage(port)).contains("No subject alternative names matching");
  }

  private void createCertificate(String name, String alternativeName) throws Exception {
    runOpenssl(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
            + " -subj /CN=%1$s -addext subjectAltName=%2$s -keyout %1$s.key -out %1$s.pem"
                .formatted(name, alternativeName));
  }

  private void runOpenssl(String arguments) throws Exception {
    String program = "/usr/bin/openssl";
    requireProgram(program, "openssl");
    ProcessBuilder openssl = new ProcessBuilder((program + " " + arguments).split(" ", -1));
    assertThat(openssl.directory(directory.toFile()).start().waitFor()).isZero();
  }
}
