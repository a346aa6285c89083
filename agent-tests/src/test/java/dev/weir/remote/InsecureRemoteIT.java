package dev.weir.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.weir.harness.Jdk;
import dev.weir.harness.TestHttpClient;
import dev.weir.outbound.TestCertificate;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Rules fetched without TLS may not use a method's fallback, however the local file changes. */
class InsecureRemoteIT extends RemoteRulesTestBase {
  private static final String PRIVILEGED_RULES =
      formatBlockingRules("fetched")
          + "\nrules.price { method = a.Pricing.get, limit = 1/s, fallback.method = a.Backup.get }";
  private static final String REASON = "without TLS may not use a method's fallback";
  private static final String ALLOW_INSECURE = ", allow-insecure = true";

  private HttpServer plainServer;
  private HttpsServer tlsServer;
  private EtcdMember etcd;
  private boolean isRemoteConfigured;

  InsecureRemoteIT() {
    super(Jdk.JDK_25);
  }

  /** {@code ca-file} is invalid with an http URL, so the JVM's trust store has the certificate. */
  @Override
  protected List<String> getJvmArguments(Path directory) {
    var arguments = new ArrayList<>(super.getJvmArguments(directory));
    arguments.addFirst("-Djavax.net.ssl.trustStore=" + TestCertificate.KEY_STORE_FILE);
    arguments.addFirst("-Djavax.net.ssl.trustStorePassword=" + TestCertificate.PASSWORD);
    return arguments;
  }

  @BeforeEach
  void startServers() throws IOException {
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    plainServer = HttpServer.create(address, 0);
    tlsServer = HttpsServer.create(address, 0);
    tlsServer.setHttpsConfigurator(new HttpsConfigurator(TestCertificate.SERVER_CONTEXT));
    for (HttpServer server : List.of(plainServer, tlsServer)) {
      server.createContext("/", this::handleRequest);
      server.start();
    }
  }

  @AfterEach
  void stopServers() throws Exception {
    if (isRemoteConfigured) {
      isRemoteConfigured = false;
      removeRemote();
    }
    if (etcd != null) {
      etcd.close();
      etcd = null;
    }
    if (tlsServer != null) {
      plainServer.stop(0);
      tlsServer.stop(0);
    }
  }

  private void handleRequest(HttpExchange exchange) throws IOException {
    try (exchange) {
      if (exchange.getRequestURI().getPath().equals("/redirect")) {
        exchange.getResponseHeaders().set("Location", getTlsUrl());
        exchange.sendResponseHeaders(302, -1);
      } else {
        exchange.sendResponseHeaders(200, 0);
        exchange.getResponseBody().write(PRIVILEGED_RULES.getBytes(UTF_8));
      }
    }
  }

  private String getPlainUrl() {
    return "http://127.0.0.1:" + plainServer.getAddress().getPort() + "/";
  }

  private String getTlsUrl() {
    return "https://127.0.0.1:" + tlsServer.getAddress().getPort() + "/";
  }

  private void configureRemoteUrl(String url, String settings) throws Exception {
    isRemoteConfigured = true;
    configureRemote("url = \"" + url + "\", timeout = 1min" + settings);
  }

  private void awaitFetchedRules() throws Exception {
    assertThat(log.awaitEntry(" reload")).contains("reloaded http");
    assertPathBlocked("fetched");
  }

  private void awaitRejection() throws Exception {
    assertThat(log.awaitEntry(REASON)).contains("rejected", "remote.allow-insecure = true");
  }

  private void assertLocalRulesAreInForce() throws Exception {
    assertPathBlocked("local");
    assertThat(TestHttpClient.forPort(app.getPort()).getStatus("/app/fetched")).isNotEqualTo(429);
  }

  @Test
  void allowInsecureGrantsAndRevokesWithoutNewContent() throws Exception {
    for (int i = 0; i < 2; i++) {
      configureRemoteUrl(getPlainUrl(), "");
      awaitRejection();
      assertLocalRulesAreInForce();

      configureRemoteUrl(getPlainUrl(), ALLOW_INSECURE);
      assertPathBlocked("fetched");
    }
  }

  @Test
  void redirectFromHttpToHttpsIsInsecure() throws Exception {
    configureRemoteUrl(getPlainUrl() + "redirect", "");

    awaitRejection();
    assertLocalRulesAreInForce();
  }

  @Test
  void switchToHttpsDiscardsInsecureContent() throws Exception {
    configureRemoteUrl(getPlainUrl(), ALLOW_INSECURE);
    awaitFetchedRules();

    configureRemoteUrl(getTlsUrl(), "");

    awaitRejection();
    awaitFetchedRules();
  }

  @Test
  void identicalContentOverHttpsNoLongerNeedsAllowInsecure() throws Exception {
    configureRemoteUrl(getPlainUrl(), ALLOW_INSECURE);
    awaitFetchedRules();
    configureRemoteUrl(getTlsUrl(), ALLOW_INSECURE);
    awaitFetchedRules();

    configureRemoteUrl(getTlsUrl(), "");

    assertPathBlocked("fetched");
  }

  @Test
  void switchToHttpKeepsSecureContentAndRejectsIdenticalInsecureContent() throws Exception {
    configureRemoteUrl(getTlsUrl(), "");
    awaitFetchedRules();

    configureRemoteUrl(getPlainUrl(), "");

    awaitRejection();
    assertPathBlocked("fetched");
  }

  @Test
  void etcdWithoutTlsIsInsecure() throws Exception {
    etcd = EtcdMember.startCluster(1).getFirst();
    etcd.put("/rules", PRIVILEGED_RULES);

    configureRemoteUrl("etcd://127.0.0.1:" + etcd.port + "/rules", "");

    awaitRejection();
    assertLocalRulesAreInForce();
  }
}
