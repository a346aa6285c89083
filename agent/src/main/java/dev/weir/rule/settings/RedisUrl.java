package dev.weir.rule.settings;

import dev.weir.rule.settings.RedisAddress.Credentials;
import dev.weir.rule.text.TextFormat;
import java.io.UnsupportedEncodingException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code redis[s][-sentinel|-cluster]://[[user]:password@]host[:port][,...][/master][/db]}. */
public final class RedisUrl {
  /** The deployment type, which determines how the server for a key is found. */
  public enum Topology {
    STANDALONE,
    SENTINEL,
    CLUSTER
  }

  private static final int REDIS_PORT = 6379;
  private static final int SENTINEL_PORT = 26379;
  private static final int MAX_PORT = 65535;
  private static final int MAX_DATABASE_INDEX = 1_000_000;

  private static final Pattern URL_PATTERN =
      Pattern.compile("(?i)redis(s?)(?:-(sentinel|cluster))?://(?:(.*)@)?([^/@]*)(?:/([^@]*))?");
  private static final Pattern NODE_PATTERN =
      Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+\\])(?::(\\d{1,5}))?");

  public final Topology topology;
  public final boolean usesTls;
  public final @Nullable Credentials credentials;

  /** Each as {@code host:port}, an IPv6 host in brackets. */
  public final List<String> nodes = new ArrayList<>();

  /** The master's name in Sentinel, or empty. */
  public final String masterName;

  public final int database;

  /**
   * Throws {@link IllegalArgumentException} if the URL is invalid. The message has a hint and never
   * quotes {@code text}.
   */
  public RedisUrl(String text) {
    Matcher matcher = URL_PATTERN.matcher(text);
    if (!matcher.matches() || text.indexOf('?', matcher.start(4)) >= 0) {
      throw new IllegalArgumentException(
          "is not a Redis URL; write \"redis://host:6379\", \"redis-cluster://host1,host2\" or"
              + " \"redis-sentinel://host1,host2/master\", with rediss for TLS and no ? part");
    }
    usesTls = !matcher.group(1).isEmpty();
    topology =
        matcher.group(2) == null
            ? Topology.STANDALONE
            : Topology.valueOf(matcher.group(2).toUpperCase(Locale.ROOT));
    credentials = matcher.group(3) == null ? null : parseCredentials(matcher.group(3));
    for (String node : matcher.group(4).split(",", -1)) {
      nodes.add(parseNode(node, topology == Topology.SENTINEL ? SENTINEL_PORT : REDIS_PORT));
    }
    if (topology == Topology.STANDALONE && nodes.size() > 1) {
      throw new IllegalArgumentException(
          "names several hosts; keep one, or write redis-cluster:// or redis-sentinel://");
    }
    String path = matcher.group(5) == null ? "" : matcher.group(5);
    masterName = topology == Topology.SENTINEL ? path.split("/", 2)[0] : "";
    if (topology == Topology.SENTINEL && !masterName.matches("[\\w.:-]+")) {
      throw new IllegalArgumentException(
          "names no master; end it with the name that the Sentinels use, such as /mymaster");
    }
    database = parseDatabase(path.substring(masterName.length()).replaceFirst("^/", ""));
  }

  private static Credentials parseCredentials(String userInfo) {
    int colonIndex = userInfo.indexOf(':');
    if (colonIndex < 0 || colonIndex == userInfo.length() - 1) {
      throw new IllegalArgumentException(
          "has no password before its @; write :password@ or user:password@");
    }
    return new Credentials(
        colonIndex == 0 ? null : percentDecode(userInfo.substring(0, colonIndex)),
        percentDecode(userInfo.substring(colonIndex + 1)));
  }

  @SuppressWarnings("JdkObsolete") // The Charset overload needs Java 10.
  private static String percentDecode(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), "UTF-8");
    } catch (IllegalArgumentException | UnsupportedEncodingException e) {
      throw new IllegalArgumentException(
          "has a stray % in its user or password; write %25, or use the password setting");
    }
  }

  private static String parseNode(String text, int defaultPort) {
    Matcher matcher = NODE_PATTERN.matcher(text);
    int port =
        !matcher.matches()
            ? -1
            : matcher.group(2) == null
                ? defaultPort
                : TextFormat.parseDigits(matcher.group(2), MAX_PORT);
    if (port <= 0) {
      throw new IllegalArgumentException(
          "has a bad host or port; write each as host, host:6379 or [::1]:6379");
    }
    return matcher.group(1) + ":" + port;
  }

  private int parseDatabase(String text) {
    int databaseIndex = text.isEmpty() ? 0 : TextFormat.parseDigits(text, MAX_DATABASE_INDEX);
    if (databaseIndex < 0) {
      throw new IllegalArgumentException("has a bad database; write a number such as /0, or none");
    }
    if (databaseIndex > 0 && topology == Topology.CLUSTER) {
      throw new IllegalArgumentException("names a database, but a Cluster has one; remove it");
    }
    return databaseIndex;
  }

  /** Omits the credentials. */
  @Override
  public String toString() {
    return (usesTls ? "rediss" : "redis")
        + (topology == Topology.STANDALONE ? "" : "-" + TextFormat.formatEnum(topology))
        + "://"
        + String.join(",", nodes)
        + (masterName.isEmpty() ? "" : "/" + masterName)
        + (database == 0 ? "" : "/" + database);
  }
}
