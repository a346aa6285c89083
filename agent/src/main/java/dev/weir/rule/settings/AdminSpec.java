package dev.weir.rule.settings;

import dev.weir.rule.match.IpAddress;
import org.jspecify.annotations.Nullable;

/** The top-level {@code admin} settings, with defaults applied. */
public final class AdminSpec {
  public static final String DEFAULT_HOST = "127.0.0.1";

  public final String host;

  /** 0 selects an ephemeral port. */
  public final int port;

  public final @Nullable String token;

  public AdminSpec(String host, int port, @Nullable String token) {
    this.host = host;
    this.port = port;
    this.token = token;
  }

  /**
   * Returns whether {@code host} is {@code localhost} or a loopback address, without a DNS lookup.
   */
  public static boolean isLoopback(String host) {
    IpAddress address = IpAddress.parse(host);
    return address == null ? host.equalsIgnoreCase("localhost") : address.isLoopback();
  }
}
