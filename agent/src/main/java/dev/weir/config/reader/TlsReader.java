package dev.weir.config.reader;

import dev.weir.rule.settings.TlsSpec;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Reads the TLS settings of a block that names a server. */
final class TlsReader {
  static final String SETTING_NAMES = "ca-file key-store key-store-password";

  private TlsReader() {}

  /**
   * {@code tlsUrlHint} is the URL form that error messages suggest, such as {@code a rediss://
   * URL}.
   */
  static TlsSpec read(ConfigBlock block, boolean usesTls, String tlsUrlHint) {
    if (!usesTls) {
      block.rejectIfPresent("ca-file", "without TLS; use " + tlsUrlHint + ", or remove it");
      block.rejectIfPresent("key-store", "without TLS; use " + tlsUrlHint + ", or remove it");
    }
    if (block.get("key-store") == null) {
      block.rejectIfPresent("key-store-password", "without a key-store; add one, or remove it");
    }
    ConfigNode setting = block.get("key-store-password");
    String password = setting == null ? null : setting.getText();
    return new TlsSpec(
        usesTls ? readFilePath(block.get("ca-file")) : null,
        usesTls ? readFilePath(block.get("key-store")) : null,
        password == null ? "" : password);
  }

  private static @Nullable Path readFilePath(@Nullable ConfigNode setting) {
    String name = setting == null ? null : setting.getText();
    if (setting == null || name == null) {
      return null;
    }
    try {
      Path file = setting.location.file.toAbsolutePath().resolveSibling(name);
      if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
        setting.reportError("is not a file that this user can read; check the path");
      }
      return file;
    } catch (InvalidPathException e) {
      setting.reportError("is not a file name; retype it");
      return null;
    }
  }
}
