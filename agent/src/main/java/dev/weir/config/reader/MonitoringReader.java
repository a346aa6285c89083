package dev.weir.config.reader;

import dev.weir.rule.match.IpAddress;
import dev.weir.rule.settings.AdminSpec;
import dev.weir.rule.settings.AlertSpec;
import dev.weir.rule.settings.LogSpec;
import dev.weir.rule.settings.MonitoringSpec;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * Reads the top-level {@code log}, {@code admin}, {@code alerts} and {@code discover}. No message
 * quotes a secret.
 */
final class MonitoringReader {
  private static final BlockSchema LOG_SCHEMA = new BlockSchema("level file");
  private static final BlockSchema ADMIN_SCHEMA = new BlockSchema("port host token");
  private static final BlockSchema ALERTS_SCHEMA = new BlockSchema("webhook format");
  private static final int MAX_PORT = 65535;

  private MonitoringReader() {}

  static MonitoringSpec read(ConfigBlock file) {
    ConfigNode log = file.get("log");
    ConfigNode admin = file.get("admin");
    ConfigNode alerts = file.get("alerts");
    AdminSpec adminSpec =
        admin == null || admin.isOff()
            ? null
            : readAdmin(ConfigBlock.readBlockOrShorthand(admin, ADMIN_SCHEMA, "port"));
    boolean isDiscoveryEnabled = file.getBoolean("discover");
    if (isDiscoveryEnabled && adminSpec == null) {
      file.rejectIfPresent(
          "discover", "without an admin port to read it from; add admin { port = 9464 }");
    }
    return new MonitoringSpec(
        log == null
                ? LogSpec.DEFAULT
                : readLog(ConfigBlock.readBlockOrShorthand(log, LOG_SCHEMA, "level")),
            adminSpec,
        alerts == null || alerts.isOff()
                ? null
                : readAlerts(ConfigBlock.readBlockOrShorthand(alerts, ALERTS_SCHEMA, "webhook")),
            isDiscoveryEnabled);
  }

  private static LogSpec readLog(ConfigBlock log) {
    ConfigNode file = log.get("file");
    String path = file == null ? null : file.getText();
    if (file != null && path != null && path.trim().isEmpty()) {
      file.reportError("is empty; write a path, or remove it to log to standard error");
    }
    return new LogSpec(log.getEnum("level", LogSpec.Level.values(), LogSpec.Level.INFO), path);
  }

  private static @Nullable AdminSpec readAdmin(ConfigBlock admin) {
    ConfigNode hostSetting = admin.get("host");
    String host = hostSetting == null ? null : readHost(hostSetting);
    ConfigNode tokenSetting = admin.get("token");
    String token = tokenSetting == null ? null : readToken(tokenSetting);
    if (!admin.isSet("port")) {
      return null;
    }
    if (hostSetting != null
        && host != null
        && tokenSetting == null
        && !AdminSpec.isLoopback(host)) {
      hostSetting.reportError(
          "is not a loopback address, so it needs a token; add token = ${WEIR_TOKEN} and set that variable");
    }
    int port = (int) admin.getCount("port", 0, MAX_PORT, 0);
    return new AdminSpec(host == null ? AdminSpec.DEFAULT_HOST : host, port, token);
  }

  private static @Nullable String readHost(ConfigNode setting) {
    String host = setting.getText();
    if (host == null || host.matches("[\\w.-]+")) {
      return host;
    }
    if (host.matches("[\\p{XDigit}.]*:[\\p{XDigit}.]*:[\\p{XDigit}.:]*")
        && IpAddress.parse(host) != null) {
      return host;
    }
    setting.reportInvalidValue(
        "a name or address without a port; write one such as 0.0.0.0 or \"::1\"");
    return null;
  }

  private static @Nullable String readToken(ConfigNode setting) {
    String token = setting.getText();
    if (token != null && !token.matches("[!-~]+")) {
      setting.reportError(
          "is empty, or contains a space or a character outside ASCII; choose another");
    }
    return token;
  }

  private static @Nullable AlertSpec readAlerts(ConfigBlock alerts) {
    AlertSpec.Format format =
        alerts.getEnum("format", AlertSpec.Format.values(), AlertSpec.Format.JSON);
    ConfigNode setting = alerts.getRequired("webhook", "\"https://hooks.example.com/weir\"");
    String text = setting == null ? null : setting.getText();
    if (setting == null || text == null) {
      return null;
    }
    URI webhook = FallbackReader.parseHttpUrl(NumberWithUnit.trim(text));
    if (webhook == null) {
      setting.reportError(
          "is not an http or https URL; write the webhook's whole address, in quotes");
      return null;
    }
    return new AlertSpec(webhook, format);
  }
}
