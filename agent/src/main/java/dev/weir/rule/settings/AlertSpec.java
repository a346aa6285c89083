package dev.weir.rule.settings;

import java.net.URI;

/** The top-level {@code alerts} settings, with defaults applied. */
public final class AlertSpec {
  /** The payload format that the webhook expects. */
  public enum Format {
    JSON,
    SLACK,
    DINGTALK,
    WECOM
  }

  /** A secret, except for the part that {@link #getOrigin} returns. */
  public final URI webhook;

  public final Format format;

  public AlertSpec(URI webhook, Format format) {
    this.webhook = webhook;
    this.format = format;
  }

  public String getOrigin() {
    return webhook.getScheme()
        + "://"
        + webhook.getHost()
        + (webhook.getPort() < 0 ? "" : ":" + webhook.getPort());
  }
}
