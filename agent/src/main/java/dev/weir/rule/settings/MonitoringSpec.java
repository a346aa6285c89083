package dev.weir.rule.settings;

import dev.weir.rule.text.HoconWriter;
import dev.weir.rule.text.TextFormat;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The top-level settings for logging, the admin server, alerts and discovery. */
public final class MonitoringSpec {
  public static final MonitoringSpec DEFAULT =
      new MonitoringSpec(LogSpec.DEFAULT, null, null, false);

  public final LogSpec log;
  public final @Nullable AdminSpec admin;
  public final @Nullable AlertSpec alerts;

  public final boolean isDiscoveryEnabled;

  public MonitoringSpec(
      LogSpec log,
      @Nullable AdminSpec admin,
      @Nullable AlertSpec alerts,
      boolean isDiscoveryEnabled) {
    this.log = log;
    this.admin = admin;
    this.alerts = alerts;
    this.isDiscoveryEnabled = isDiscoveryEnabled;
  }

  /** Returns the names of the blocks that differ from {@code previous}. */
  public List<String> listChangedBlocks(MonitoringSpec previous) {
    List<String> changed = new ArrayList<>();
    if (!formatLog().equals(previous.formatLog())) {
      changed.add("log");
    }
    if (!formatAdmin(false).equals(previous.formatAdmin(false))) {
      changed.add("admin");
    }
    if (!formatAlerts(false).equals(previous.formatAlerts(false))) {
      changed.add("alerts");
    }
    if (isDiscoveryEnabled != previous.isDiscoveryEnabled) {
      changed.add("discover");
    }
    return changed;
  }

  public String formatSettings(boolean masksSecrets) {
    return formatLog()
        + formatAdmin(masksSecrets)
        + formatAlerts(masksSecrets)
        + (isDiscoveryEnabled ? "discover = true\n" : "");
  }

  private String formatLog() {
    String file = log.file == null ? "null" : HoconWriter.quote(log.file);
    return "log { level = " + TextFormat.formatEnum(log.level) + ", file = " + file + " }\n";
  }

  private String formatAdmin(boolean masksSecrets) {
    if (admin == null) {
      return "";
    }
    String token =
        admin.token == null ? "null" : HoconWriter.quote(masksSecrets ? "(masked)" : admin.token);
    return ("admin { port = " + admin.port + ", host = " + HoconWriter.quote(admin.host))
        + (", token = " + token + " }\n");
  }

  private String formatAlerts(boolean masksSecrets) {
    if (alerts == null) {
      return "";
    }
    String webhook = masksSecrets ? alerts.getOrigin() + "/(masked)" : alerts.webhook.toString();
    return ("alerts { webhook = " + HoconWriter.quote(webhook))
        + (", format = " + TextFormat.formatEnum(alerts.format) + " }\n");
  }
}
