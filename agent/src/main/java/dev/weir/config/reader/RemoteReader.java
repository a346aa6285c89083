package dev.weir.config.reader;

import dev.weir.rule.match.UrlPath;
import dev.weir.rule.settings.RemoteSpec;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code remote}. Its values may be secrets, so no error message quotes them. */
final class RemoteReader {
  private static final BlockSchema SCHEMA =
      new BlockSchema(
          "url key field user password headers poll timeout allow-insecure "
              + TlsReader.SETTING_NAMES);

  private static final Pattern URL_PATTERN =
      Pattern.compile(
          "(?i)(?<kind>etcd|http)(?<tls>s?)://(?:(?<user>[^/?#]*)@)?(?<hosts>[^/?#@]+)(?<rest>(?:[/?][^#]*)?)");
  private static final Pattern HOST_PATTERN =
      Pattern.compile("(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?");
  private static final Pattern FIELD_PATTERN = Pattern.compile("[\\w-]+(\\.[\\w-]+){0,9}");
  private static final String ETCD_PORT = ":2379";
  private static final long SECOND_NANOS = TimeUnit.SECONDS.toNanos(1);

  private RemoteReader() {}

  /** Returns null after reporting a validation error. */
  static @Nullable RemoteSpec read(ConfigNode setting, boolean hasTrustedProxies) {
    ConfigBlock block = ConfigBlock.readBlockOrShorthand(setting, SCHEMA, "url");
    ConfigNode url = block.getRequired("url", "\"etcd://127.0.0.1:2379/weir/shop\"");
    String text = url == null ? null : url.getText();
    if (url == null || text == null) {
      return null;
    }
    Matcher parts = URL_PATTERN.matcher(text.trim());
    RemoteSpec.Location location = parts.matches() ? readLocation(parts, block) : null;
    if (location == null) {
      url.reportError(
          "is not a URL for rules; write \"etcd://host:2379,host:2379/key\" (etcds:// for TLS) or"
              + " \"https://host/path\", with special characters percent-encoded");
      return null;
    }
    boolean isEtcd = location.key != null;
    if (isEtcd) {
      block.rejectIfPresent("field", "with etcd, whose value is the rules; remove it");
    } else {
      block.rejectIfPresent("key", "without etcd; remove it, or use an etcd:// URL");
    }
    return new RemoteSpec(
        location,
        readCredentials(parts.group("user"), block),
        TlsReader.read(block, !parts.group("tls").isEmpty(), "an https:// or etcds:// URL"),
        readJsonPath(block.get("field")),
        readDurationNanos(block, "poll", (isEtcd ? 30 : 5) * SECOND_NANOS),
        readDurationNanos(block, "timeout", 5 * SECOND_NANOS),
        hasTrustedProxies,
        block.getBoolean("allow-insecure"));
  }

  private static RemoteSpec.@Nullable Location readLocation(Matcher parts, ConfigBlock block) {
    boolean isEtcd = parts.group("kind").equalsIgnoreCase("etcd");
    String scheme = "http" + parts.group("tls").toLowerCase(Locale.ROOT) + "://";
    String rest = parts.group("rest");
    if (parts.group("user") != null && rest.split("\\?", 2)[0].indexOf('@') >= 0) {
      // In user:a@b/c@host, part of the password would be logged as the host and path.
      return null;
    }
    List<URI> urls = new ArrayList<>();
    for (String host : parts.group("hosts").split(",", -1)) {
      Matcher address = HOST_PATTERN.matcher(host.trim());
      if (!address.matches()) {
        return null;
      }
      String port = address.group("port");
      if (port != null && Integer.parseInt(port) > 65_535) {
        return null;
      }
      try {
        urls.add(new URI(scheme + host.trim() + (!isEtcd ? rest : port == null ? ETCD_PORT : "")));
      } catch (URISyntaxException e) {
        return null;
      }
    }
    if (isEtcd) {
      return rest.contains("?") ? null : new RemoteSpec.Location(urls, readKey(rest, block));
    }
    return urls.size() == 1 ? new RemoteSpec.Location(urls, null) : null;
  }

  private static String readKey(String path, ConfigBlock block) {
    if (path.length() > 1) {
      block.rejectIfPresent("key", "when the URL has a path, which is the key; keep one of them");
      return UrlPath.decode(path);
    }
    String key = readText(block.get("key"), "");
    if (key.isEmpty()) {
      block.reportMissing("names no key; end the URL with one, as in etcd://host:2379/weir/shop");
    }
    return key;
  }

  private static RemoteSpec.Credentials readCredentials(
      @Nullable String userInfo, ConfigBlock block) {
    Map<String, String> headers = readHeaders(block.get("headers"));
    if (userInfo != null) {
      block.rejectIfPresent("user", "when the URL has a user; keep one of them");
      block.rejectIfPresent("password", "when the URL has a user; keep one of them");
      String[] pair = userInfo.split(":", 2);
      return new RemoteSpec.Credentials(
          UrlPath.decode(pair[0]), pair.length > 1 ? UrlPath.decode(pair[1]) : "", headers);
    }
    ConfigNode user = block.get("user");
    if (user == null) {
      block.rejectIfPresent("password", "without a user; add one, or remove it");
    }
    return new RemoteSpec.Credentials(
        user == null ? null : user.getText(), readText(block.get("password"), ""), headers);
  }

  private static Map<String, String> readHeaders(@Nullable ConfigNode block) {
    Map<String, List<String>> valuesByName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (block != null) {
      ResponseReader.addHeaders(block, valuesByName);
    }
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Map.Entry<String, List<String>> header : valuesByName.entrySet()) {
      headers.put(header.getKey(), String.join(", ", header.getValue()));
    }
    return headers;
  }

  private static @Nullable String readJsonPath(@Nullable ConfigNode setting) {
    String path = setting == null ? null : setting.getText();
    if (setting != null && path != null && !FIELD_PATTERN.matcher(path).matches()) {
      setting.reportInvalidValue(
          "a path in a JSON object; write names between dots, as in data.content");
    }
    return path;
  }

  private static long readDurationNanos(ConfigBlock block, String name, long defaultValue) {
    ConfigNode setting = block.get(name);
    long nanos = block.getDurationNanos(name, defaultValue);
    if (setting != null && (nanos < SECOND_NANOS / 10 || nanos > TimeUnit.DAYS.toNanos(1))) {
      setting.reportInvalidValue("in range; write a duration from 100ms to 1day");
    }
    return nanos;
  }

  private static String readText(@Nullable ConfigNode setting, String defaultValue) {
    String text = setting == null ? null : setting.getText();
    return text == null ? defaultValue : text;
  }
}
