package dev.weir.outbound;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.weir.harness.Jvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A certificate for 127.0.0.1, generated once for all tests. */
public final class TestCertificate {
  public static final String PASSWORD = "upstream";
  private static final String ALIAS = "mykey";

  /** The name includes the process ID, because test JVMs run in parallel. */
  public static final Path KEY_STORE_FILE =
      Jvm.PROJECT_ROOT.resolve(
          "agent-tests/target/upstream-" + ProcessHandle.current().pid() + ".p12");

  public static final SSLContext SERVER_CONTEXT =
      assertDoesNotThrow(TestCertificate::generateServerContext);

  /** The JVM options that trust the certificate. */
  static final List<String> TRUST_STORE_OPTIONS =
      List.of(
          "-Djavax.net.ssl.trustStore=" + KEY_STORE_FILE,
          "-Djavax.net.ssl.trustStorePassword=" + PASSWORD);

  private TestCertificate() {}

  public static String getCertificatePem() throws Exception {
    return encodePem("CERTIFICATE", loadKeyStore().getCertificate(ALIAS).getEncoded());
  }

  public static String getPrivateKeyPem() throws Exception {
    return encodePem(
        "PRIVATE KEY", loadKeyStore().getKey(ALIAS, PASSWORD.toCharArray()).getEncoded());
  }

  private static String encodePem(String label, byte[] content) {
    return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
        .formatted(label, Base64.getMimeEncoder().encodeToString(content));
  }

  private static KeyStore loadKeyStore() throws Exception {
    return KeyStore.getInstance(KEY_STORE_FILE.toFile(), PASSWORD.toCharArray());
  }

  private static SSLContext generateServerContext() throws Exception {
    Files.deleteIfExists(KEY_STORE_FILE);
    var keytool =
        new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    // The leak tests make thousands of handshakes, and RSA is far slower to sign with.
    String options =
        "-genkeypair -keyalg EC -groupname secp256r1 -dname CN=127.0.0.1 -ext san=ip:127.0.0.1";
    keytool.command().addAll(List.of(options.split(" ")));
    keytool
        .command()
        .addAll(List.of("-storepass", PASSWORD, "-keystore", KEY_STORE_FILE.toString()));
    assertThat(keytool.start().waitFor()).as("keytool's exit status").isZero();
    KeyManagerFactory keyManagerFactory = KeyManagerFactory.getInstance("PKIX");
    keyManagerFactory.init(loadKeyStore(), PASSWORD.toCharArray());
    SSLContext sslContext = SSLContext.getInstance("TLS");
    sslContext.init(keyManagerFactory.getKeyManagers(), null, null);
    return sslContext;
  }
}
