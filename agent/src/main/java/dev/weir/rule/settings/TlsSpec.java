package dev.weir.rule.settings;

import dev.weir.rule.text.HoconWriter;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The CA file and key store for a TLS connection that Weir opens. */
public final class TlsSpec {
  public final @Nullable Path caFile;
  public final @Nullable Path keyStore;
  public final String keyStorePassword;

  public TlsSpec(@Nullable Path caFile, @Nullable Path keyStore, String keyStorePassword) {
    this.caFile = caFile;
    this.keyStore = keyStore;
    this.keyStorePassword = keyStorePassword;
  }

  public void appendSettings(List<String> settings, boolean masksSecrets) {
    if (caFile != null) {
      settings.add("ca-file = " + HoconWriter.quote(caFile.toString()));
    }
    if (keyStore != null) {
      settings.add("key-store = " + HoconWriter.quote(keyStore.toString()));
      settings.add(
          "key-store-password = "
              + HoconWriter.quote(masksSecrets ? "(masked)" : keyStorePassword));
    }
  }
}
