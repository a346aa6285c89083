package dev.weir.remote;

import static dev.weir.harness.Awaits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.weir.harness.Jdk;
import dev.weir.harness.TcpProxy;
import dev.weir.harness.TestHttpClient;
import dev.weir.outbound.TestCertificate;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Tests rules from a real etcd. The poll interval is one hour, so every change arrives through the
 * watch.
 */
class EtcdIT extends RemoteRulesTestBase {
  private static final String KEY = "/weir/shop";
  private static final String HOURLY_POLL_SETTINGS = ", poll = 1h, timeout = 20s";

  private final List<AutoCloseable> resources = new ArrayList<>();
  private EtcdMember etcd;

  EtcdIT() {
    super(Jdk.JDK_8);
  }

  @BeforeEach
  void putRules() throws Exception {
    if (etcd == null) {
      etcd = EtcdMember.startCluster(1).get(0);
    }
    etcd.put(KEY, formatBlockingRules("first"));
  }

  @AfterEach
  void closeServers() throws Exception {
    if (etcd == null) {
      // Setup was skipped, so the rules are unchanged and no reload would be logged.
      return;
    }
    removeRemote();
    for (AutoCloseable resource : resources) {
      resource.close();
    }
    resources.clear();
    assertThat(log.getText()).doesNotContain("hush");
  }

  @AfterAll
  void stopEtcd() {
    if (etcd != null) {
      etcd.close();
    }
  }

  private List<EtcdMember> startDedicatedCluster(int size) throws Exception {
    List<EtcdMember> members = EtcdMember.startCluster(size);
    resources.addAll(members);
    members.get(0).put(KEY, formatBlockingRules("first"));
    return members;
  }

  private TcpProxy startProxy() throws Exception {
    TcpProxy proxy = new TcpProxy(etcd.port);
    resources.add(proxy);
    return proxy;
  }

  private static String formatUrlSetting(int port) {
    return "url = \"etcd://127.0.0.1:" + port + KEY + "\"";
  }

  @Test
  void remoteRulesReplaceFileRulesAndEachChangeApplies() throws Exception {
    configureRemote(formatUrlSetting(etcd.port) + HOURLY_POLL_SETTINGS);
    awaitPathBlocked("first");
    assertThat(TestHttpClient.forPort(app.getPort()).getStatus("/app/local")).isEqualTo(200);

    for (String name : List.of("second", "third")) {
      etcd.put(KEY, formatBlockingRules(name));
      awaitPathBlocked(name);
    }
  }

  @Test
  void invalidRulesAndDeletedKeyKeepLastValidRules() throws Exception {
    configureRemote(formatUrlSetting(etcd.port) + HOURLY_POLL_SETTINGS);
    awaitPathBlocked("first");

    etcd.put(KEY, "rules {\n r { inbound = \"/\", limmit = 1/s }\n}");
    assertThat(log.awaitEntry("remote:2: rules.r.limmit")).startsWith("[ERROR]");
    etcd.delete(KEY);
    log.awaitEntry("has no key '" + KEY + "'");
    assertPathBlocked("first");

    etcd.put(KEY, formatBlockingRules("second"));
    awaitPathBlocked("second");
  }

  @Test
  void appliesMissedAndCompactedChangeAfterOutage() throws Exception {
    TcpProxy proxy = startProxy();
    configureRemote(formatUrlSetting(proxy.getPort()) + HOURLY_POLL_SETTINGS);
    awaitPathBlocked("first");

    proxy.dropNextConnections(Integer.MAX_VALUE);
    proxy.reset();
    log.awaitEntry("cannot read etcd://");
    etcd.put(KEY, formatBlockingRules("missed"));
    etcd.compact(etcd.put("/another", "key"));
    assertPathBlocked("first");
    proxy.dropNextConnections(0);

    awaitPathBlocked("missed");
    log.awaitEntry("can read etcd://");
    etcd.put(KEY, formatBlockingRules("watched"));
    awaitPathBlocked("watched");
    log.ignoreEntries("cannot read etcd://");
  }

  @Test
  void failsOverFromUnresponsiveMember() throws Exception {
    TcpProxy proxy = startProxy();
    configureRemote(
        "url = \"etcd://127.0.0.1:%d,127.0.0.1:%d%s\", poll = 300ms, timeout = 1s"
            .formatted(proxy.getPort(), etcd.port, KEY));
    awaitPathBlocked("first");

    proxy.discardTraffic();
    etcd.put(KEY, formatBlockingRules("second"));

    awaitPathBlocked("second");
    log.ignoreEntries("cannot read etcd://");
  }

  @Test
  void keepsWatchingAfterMemberTerminates() throws Exception {
    List<EtcdMember> members = startDedicatedCluster(3);
    configureRemote(
        "url = \"etcd://127.0.0.1:%d,127.0.0.1:%d%s\", poll = 1h"
            .formatted(members.get(0).port, members.get(1).port, KEY));
    awaitPathBlocked("first");

    members.get(0).close();
    waitUntil(() ->
        assertThatCode(() -> members.get(2).put(KEY, formatBlockingRules("second")))
            .doesNotThrowAnyException());

    awaitPathBlocked("second");
    log.ignoreEntries("cannot read etcd://");
  }

  @Test
  void authenticatesWhenRequiredAndAfterTokenRevocation() throws Exception {
    EtcdMember securedMember = startDedicatedCluster(1).get(0);
    configureRemote(
        formatUrlSetting(securedMember.port)
            + ", user = shop, password = hush"
            + HOURLY_POLL_SETTINGS);
    awaitPathBlocked("first");

    securedMember.enableAuthentication("shop", "hush", KEY);
    securedMember.put(KEY, formatBlockingRules("second"));
    awaitPathBlocked("second");

    securedMember.revokeTokens("hush");
    securedMember.put(KEY, formatBlockingRules("third"));
    awaitPathBlocked("third");

    configureRemote(
        formatUrlSetting(securedMember.port)
            + ", user = shop, password = hush-wrong"
            + HOURLY_POLL_SETTINGS);
    log.awaitEntry("invalid user ID or password");
    assertPathBlocked("third");
    log.ignoreEntries("cannot read etcd://");
  }

  @Test
  void tlsRequiresTrustedServerMatchingHostNameAndClientCertificate() throws Exception {
    String url = "url = \"etcds://127.0.0.1:" + etcd.tlsPort + KEY + "\"" + HOURLY_POLL_SETTINGS;
    String trustSettings = ", ca-file = \"" + etcd.certificate + "\"";
    String keyStoreSettings =
        ", key-store = \"%s\", key-store-password = %s"
            .formatted(TestCertificate.KEY_STORE_FILE, TestCertificate.PASSWORD);

    configureRemote(url + keyStoreSettings);
    log.awaitEntry("unable to find valid certification path");
    configureRemote(url.replace("127.0.0.1", "localhost") + trustSettings + keyStoreSettings);
    log.awaitEntry("No name matching localhost");
    configureRemote(url + trustSettings);
    log.awaitEntry("cannot read etcds://127.0.0.1");
    assertPathBlocked("local");

    configureRemote(url + trustSettings + keyStoreSettings);
    awaitPathBlocked("first");
    etcd.put(KEY, formatBlockingRules("second"));
    awaitPathBlocked("second");
    log.ignoreEntries("cannot read etcds://");
  }
}
