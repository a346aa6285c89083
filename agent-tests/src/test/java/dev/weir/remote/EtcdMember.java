package dev.weir.remote;

import static dev.weir.harness.Awaits.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.weir.harness.ServerProcess;
import dev.weir.harness.TestHttpClient;
import dev.weir.outbound.TestCertificate;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;

/**
 * One member of a real etcd cluster, with a plaintext port and a port that requires a client
 * certificate.
 */
final class EtcdMember implements AutoCloseable {
  private static final Path PROGRAM = Path.of("/usr/bin/etcd");

  private final ServerProcess serverProcess = new ServerProcess();
  private final String peerUrl = "http://127.0.0.1:" + ServerProcess.findFreePort();
  private final TestHttpClient gateway = TestHttpClient.forPort(serverProcess.port);
  private String[] headers = {};

  final int port = serverProcess.port;
  final int tlsPort = ServerProcess.findFreePort();
  final Path certificate = serverProcess.directory.resolve("certificate.pem");

  private EtcdMember() throws IOException {}

  static List<EtcdMember> startCluster(int size) throws Exception {
    ServerProcess.requireProgram(PROGRAM, "etcd-server");
    List<EtcdMember> members = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      members.add(new EtcdMember());
    }
    String initialCluster =
        members.stream()
            .map(member -> member.port + "=" + member.peerUrl)
            .collect(Collectors.joining(","));
    for (EtcdMember member : members) {
      member.start(initialCluster);
    }
    for (EtcdMember member : members) {
      waitUntil(() ->
          assertThatCode(() -> member.delete("/nothing"))
              .as(member.serverProcess::readLog)
              .doesNotThrowAnyException());
    }
    return members;
  }

  private void start(String cluster) throws Exception {
    Files.writeString(certificate, TestCertificate.getCertificatePem());
    Files.writeString(
        serverProcess.directory.resolve("key.pem"), TestCertificate.getPrivateKeyPem());
    String urls = gateway.origin() + ",https://127.0.0.1:" + tlsPort;
    serverProcess.start(
        "KILL",
        PROGRAM.toString(),
        "--name=" + port,
        "--listen-client-urls=" + urls,
        "--advertise-client-urls=" + urls,
        "--listen-peer-urls=" + peerUrl,
        "--initial-advertise-peer-urls=" + peerUrl,
        "--initial-cluster=" + cluster,
        "--cert-file=" + certificate,
        "--key-file=key.pem",
        "--trusted-ca-file=" + certificate,
        "--client-cert-auth",
        "--bcrypt-cost=4",
        "--heartbeat-interval=50",
        "--election-timeout=500");
  }

  /** Returns the new revision. */
  long put(String key, String value) throws Exception {
    String response =
        post("kv/put", "{'key':'%s','value':'%s'}", encodeBase64(key), encodeBase64(value));
    return Long.parseLong(extractField("revision", response));
  }

  void delete(String key) throws Exception {
    post("kv/deleterange", "{'key':'%s'}", encodeBase64(key));
  }

  void compact(long revision) throws Exception {
    post("kv/compaction", "{'revision':%d,'physical':true}", revision);
  }

  /** Enables authentication, with a {@code user} who may read only {@code key}. */
  void enableAuthentication(String user, String password, String key) throws Exception {
    for (String name : List.of("root", user)) {
      post("auth/user/add", "{'name':'%s','password':'%s'}", name, password);
      post("auth/role/add", "{'name':'%s'}", name);
      post("auth/user/grant", "{'user':'%1$s','role':'%1$s'}", name);
    }
    post(
        "auth/role/grant",
        "{'name':'%s','perm':{'permType':'READ','key':'%s'}}",
        user,
        encodeBase64(key));
    post("auth/enable", "{}");
    authenticateAsRoot(password);
  }

  /** Invalidates every issued token. */
  void revokeTokens(String password) throws Exception {
    post("auth/disable", "{}");
    headers = new String[0];
    post("auth/enable", "{}");
    authenticateAsRoot(password);
  }

  private void authenticateAsRoot(String password) throws Exception {
    String response = post("auth/authenticate", "{'name':'root','password':'%s'}", password);
    headers = new String[] {"Authorization", extractField("token", response)};
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private String post(String path, String json, Object... values) throws Exception {
    HttpResponse<String> response =
        gateway.send("POST", "/v3/" + path, json.formatted(values).replace('\'', '"'), headers);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }

  private static String extractField(String name, String json) {
    return json.replaceAll("(?s).*\"" + name + "\": ?\"([^\"]*)\".*", "$1");
  }

  private static String encodeBase64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }

  @Override
  public void close() {
    serverProcess.stop();
  }
}
