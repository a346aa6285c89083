package dev.weir.rule.settings;

import dev.weir.rule.text.HoconWriter;
import dev.weir.rule.text.TextFormat;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A remote source whose rules replace the file's: an etcd key or a URL. */
public final class RemoteSpec {
  /** The address of the rules. */
  public static final class Location {
    /**
     * A single URL, or the http(s) origin of each etcd member. None contains a user or password.
     */
    public final List<URI> urls;

    /** Null unless this is etcd. */
    public final @Nullable String key;

    public Location(List<URI> urls, @Nullable String key) {
      this.urls = urls;
      this.key = key;
    }

    /** Returns whether every fetch uses TLS. A redirect from https to http is never followed. */
    public boolean usesTls() {
      return urls.get(0).getScheme().equals("https");
    }

    private String formatServer() {
      List<String> hosts = new ArrayList<>();
      for (URI url : urls) {
        hosts.add(url.getRawAuthority());
      }
      String scheme = urls.get(0).getScheme();
      return (key == null ? scheme : scheme.replace("http", "etcd"))
          + "://"
          + String.join(",", hosts);
    }

    /** Without the path parameters and query, which may hold a token. */
    @Override
    public String toString() {
      if (key == null) {
        return formatServer() + urls.get(0).getRawPath().split(";", 2)[0];
      }
      return formatServer() + (key.startsWith("/") ? key : " key " + key);
    }
  }

  /** The credentials that Weir sends. All values except the user are secrets. */
  public static final class Credentials {
    public final @Nullable String user;
    public final String password;
    public final Map<String, String> headers;

    public Credentials(@Nullable String user, String password, Map<String, String> headers) {
      this.user = user;
      this.password = password;
      this.headers = headers;
    }
  }

  public final Location location;
  public final Credentials credentials;
  public final TlsSpec tls;

  /** The dotted path of the rules text within a JSON response. */
  public final @Nullable String jsonPath;

  public final long pollIntervalNanos;
  public final long timeoutNanos;

  /** Whether the file sets {@code trusted-proxies}, without which no rule may use {@code ip}. */
  public final boolean hasTrustedProxies;

  /** Whether rules fetched without TLS may use a method's fallback or {@code fallback.url}. */
  public final boolean allowsInsecure;

  public RemoteSpec(
      Location location,
      Credentials credentials,
      TlsSpec tls,
      @Nullable String jsonPath,
      long pollIntervalNanos,
      long timeoutNanos,
      boolean hasTrustedProxies,
      boolean allowsInsecure) {
    this.location = location;
    this.credentials = credentials;
    this.tls = tls;
    this.jsonPath = jsonPath;
    this.pollIntervalNanos = pollIntervalNanos;
    this.timeoutNanos = timeoutNanos;
    this.hasTrustedProxies = hasTrustedProxies;
    this.allowsInsecure = allowsInsecure;
  }

  public boolean hasSameFetchSettings(@Nullable RemoteSpec other) {
    return other != null && listFetchSettings(false).equals(other.listFetchSettings(false));
  }

  public String formatSettings(boolean masksSecrets) {
    List<String> settings = listFetchSettings(masksSecrets);
    if (allowsInsecure || !location.usesTls()) {
      settings.add("allow-insecure = " + allowsInsecure);
    }
    return HoconWriter.formatMultiline("remote {", settings, "}\n");
  }

  private List<String> listFetchSettings(boolean masksSecrets) {
    List<String> settings = new ArrayList<>();
    if (location.key == null) {
      URI url = location.urls.get(0);
      String[] pathParts = url.getRawPath().split(";", 2);
      String parameters = pathParts.length == 1 ? "" : ";" + maskSecret(pathParts[1], masksSecrets);
      String query =
          url.getRawQuery() == null ? "" : "?" + maskSecret(url.getRawQuery(), masksSecrets);
      addSetting(settings, "url", location + parameters + query);
    } else {
      addSetting(settings, "url", location.formatServer());
      addSetting(settings, "key", location.key);
    }
    addSetting(settings, "field", jsonPath);
    if (credentials.user != null) {
      // A user without a password is a token.
      addSetting(
          settings,
          "user",
          maskSecret(credentials.user, masksSecrets && credentials.password.isEmpty()));
      addSetting(settings, "password", maskSecret(credentials.password, masksSecrets));
    }
    for (Map.Entry<String, String> header : credentials.headers.entrySet()) {
      addSetting(
          settings,
          "headers." + HoconWriter.formatKey(header.getKey()),
          maskSecret(header.getValue(), masksSecrets));
    }
    tls.appendSettings(settings, masksSecrets);
    settings.add("poll = " + TextFormat.formatDuration(pollIntervalNanos));
    settings.add("timeout = " + TextFormat.formatDuration(timeoutNanos));
    return settings;
  }

  private static String maskSecret(String value, boolean masksSecrets) {
    return masksSecrets ? "(masked)" : value;
  }

  private static void addSetting(List<String> settings, String name, @Nullable Object value) {
    if (value != null) {
      settings.add(name + " = " + HoconWriter.quote(value.toString()));
    }
  }
}
