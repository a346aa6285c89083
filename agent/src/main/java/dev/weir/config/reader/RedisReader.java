package dev.weir.config.reader;

import dev.weir.rule.settings.RedisAddress;
import dev.weir.rule.settings.RedisAddress.Credentials;
import dev.weir.rule.settings.RedisSpec;
import dev.weir.rule.settings.RedisSpec.FailurePolicy;
import dev.weir.rule.settings.RedisUrl;
import dev.weir.rule.settings.TlsSpec;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads {@code redis}. Its URL and passwords may be secrets, so no error message quotes them. */
final class RedisReader {
  private static final BlockSchema SCHEMA =
      new BlockSchema(
          "url namespace timeout on-failure instances user password sentinel-user sentinel-password "
              + TlsReader.SETTING_NAMES);

  private static final int MAX_INSTANCES = 100_000;

  private RedisReader() {}

  /** Returns null after reporting a validation error. */
  static @Nullable RedisSpec read(ConfigNode setting) {
    RedisSpec defaults = RedisSpec.DEFAULT;
    ConfigBlock block = ConfigBlock.readBlockOrShorthand(setting, SCHEMA, "url");
    String namespace = readNamespace(block.get("namespace"), defaults.address.namespace);
    FailurePolicy failurePolicy =
        block.getEnum("on-failure", FailurePolicy.values(), defaults.failurePolicy);
    int instanceCount = (int) block.getCount("instances", 1, MAX_INSTANCES, defaults.instanceCount);
    if (failurePolicy != FailurePolicy.LOCAL) {
      block.rejectIfPresent("instances", "unless on-failure = local; remove it");
    }
    long timeoutNanos = readTimeoutNanos(block, defaults.timeoutNanos);
    ConfigNode urlSetting = block.get("url");
    RedisUrl url = urlSetting == null ? defaults.address.url : readUrl(urlSetting);
    return url == null
        ? null
        : new RedisSpec(
            readAddress(block, url, namespace), timeoutNanos, failurePolicy, instanceCount);
  }

  private static @Nullable RedisUrl readUrl(ConfigNode setting) {
    String text = setting.getText();
    try {
      return text == null ? null : new RedisUrl(text.trim());
    } catch (IllegalArgumentException e) {
      setting.reportError(e);
      return null;
    }
  }

  private static RedisAddress readAddress(ConfigBlock block, RedisUrl url, String namespace) {
    Credentials credentials = url.credentials;
    if (credentials == null) {
      credentials = readCredentials(block, "user", "password");
    } else {
      block.rejectIfPresent("user", "when the URL has a password; keep one of them");
      block.rejectIfPresent("password", "when the URL has a password; keep one of them");
    }
    Credentials sentinelCredentials = null;
    if (url.topology == RedisUrl.Topology.SENTINEL) {
      sentinelCredentials = readCredentials(block, "sentinel-user", "sentinel-password");
    } else {
      block.rejectIfPresent("sentinel-user", "without a redis-sentinel:// URL; remove it");
      block.rejectIfPresent("sentinel-password", "without a redis-sentinel:// URL; remove it");
    }
    TlsSpec tls = TlsReader.read(block, url.usesTls, "a rediss:// URL");
    return new RedisAddress(
        url, namespace, credentials, sentinelCredentials, url.usesTls ? tls : null);
  }

  private static @Nullable Credentials readCredentials(
      ConfigBlock block, String userKey, String passwordKey) {
    ConfigNode user = block.get(userKey);
    ConfigNode setting = block.get(passwordKey);
    String password = setting == null ? "" : setting.getText();
    if (password == null || password.isEmpty()) {
      block.rejectIfPresent(userKey, "without a " + passwordKey + "; add one, or remove it");
      return null;
    }
    return new Credentials(user == null ? null : user.getText(), password);
  }

  /** Braces would put every key into one slot of a Cluster. */
  private static String readNamespace(@Nullable ConfigNode setting, String defaultValue) {
    String name = setting == null ? null : setting.getText();
    if (setting != null && name != null && !name.matches("[\\w.:-]{1,100}")) {
      setting.reportInvalidValue("a namespace; use 1 to 100 letters, digits and . : - _");
    }
    return name == null ? defaultValue : name;
  }

  private static long readTimeoutNanos(ConfigBlock block, long defaultValue) {
    ConfigNode setting = block.get("timeout");
    long nanos = block.getDurationNanos("timeout", defaultValue);
    if (setting != null && nanos > TimeUnit.MINUTES.toNanos(1)) {
      setting.reportInvalidValue("in range; write a duration from 1ms to 1min");
    }
    return nanos;
  }
}
