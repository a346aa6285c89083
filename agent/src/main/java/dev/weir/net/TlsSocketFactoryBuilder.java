package dev.weir.net;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * The trust store and client certificate of Weir's own connections. The JVM's default context is
 * the application's to configure, so it is never used. Files are read for each connection, so they
 * may be rotated.
 */
public final class TlsSocketFactoryBuilder {
  /** The JVM's trust store, and no client certificate. */
  public static final TlsSocketFactoryBuilder DEFAULT = new TlsSocketFactoryBuilder(null, null, "");

  private final @Nullable Path caFile;
  private final @Nullable Path keyStore;
  private final String password;

  /**
   * @param caFile PEM certificates to trust, in place of the JVM's trust store
   * @param keyStore a PKCS #12 file with the client's certificate and key
   */
  public TlsSocketFactoryBuilder(@Nullable Path caFile, @Nullable Path keyStore, String password) {
    this.caFile = caFile;
    this.keyStore = keyStore;
    this.password = password;
  }

  /** The caller must enable hostname verification. */
  public SSLSocketFactory buildSocketFactory() throws IOException {
    try {
      TrustManagerFactory trustManagerFactory =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trustManagerFactory.init(caFile == null ? null : loadTrustStore(caFile));
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          keyStore == null ? null : loadKeyManagers(keyStore),
          trustManagerFactory.getTrustManagers(),
          null);
      return context.getSocketFactory();
    } catch (GeneralSecurityException e) {
      throw new SSLException(e.getMessage(), e);
    }
  }

  private static KeyStore loadTrustStore(Path file) throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    try (InputStream in = Files.newInputStream(file)) {
      for (Certificate certificate :
          CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        store.setCertificateEntry(Integer.toString(store.size()), certificate);
      }
    }
    if (store.size() == 0) {
      throw new CertificateException(file + " holds no certificate");
    }
    return store;
  }

  private KeyManager[] loadKeyManagers(Path file) throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    try (InputStream in = Files.newInputStream(file)) {
      store.load(in, password.toCharArray());
    }
    KeyManagerFactory keyManagerFactory =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keyManagerFactory.init(store, password.toCharArray());
    return keyManagerFactory.getKeyManagers();
  }
}
