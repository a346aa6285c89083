package dev.weir.rule.match;

import dev.weir.rule.text.TextFormat;
import dev.weir.rule.value.ValueObject;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * {@code [METHOD ]/path}, or {@code [METHOD ][scheme://]host[:port][/path]}. The parse methods
 * throw {@link IllegalArgumentException} with a hint.
 */
public final class HttpPattern extends ValueObject implements CallPattern {
  /** Any other method name is rejected, because it is most likely a typo. */
  private static final List<String> METHODS =
      Arrays.asList(
          ("GET HEAD POST PUT PATCH DELETE OPTIONS TRACE CONNECT QUERY PROPFIND PROPPATCH MKCOL"
                  + " COPY MOVE LOCK UNLOCK REPORT SEARCH PURGE")
              .split(" "));

  private static final int ANY_PORT = -1;

  private final @Nullable String method;
  private final @Nullable String scheme;
  private final int port;

  /** Empty on an inbound pattern. */
  final String host;

  final PathPattern path;

  private HttpPattern(
      @Nullable String method, @Nullable String scheme, String host, int port, String path) {
    this.method = method;
    this.scheme = scheme;
    this.host = host;
    this.port = port;
    this.path = new PathPattern(path);
  }

  public static HttpPattern parseInbound(String source) {
    String text = source.trim();
    String method = parseMethod(text);
    String path = stripMethod(text, method);
    if (!path.startsWith("/")) {
      throw new IllegalArgumentException(
          "an inbound pattern is a path that starts with /, such as \"POST /login\" or \"/**\"");
    }
    return new HttpPattern(method, null, "", ANY_PORT, path);
  }

  public static HttpPattern parseOutbound(String source) {
    String text = source.trim();
    String method = parseMethod(text);
    String rest = stripMethod(text, method);
    String scheme = null;
    int schemeEnd = rest.indexOf("://");
    if (schemeEnd >= 0 && rest.indexOf('/') > schemeEnd) {
      scheme = rest.substring(0, schemeEnd).toLowerCase(Locale.ROOT);
      if (!scheme.equals("http") && !scheme.equals("https")) {
        throw new IllegalArgumentException("the scheme must be http or https, or left out");
      }
      rest = rest.substring(schemeEnd + 3);
    }
    int slashIndex = rest.indexOf('/');
    String authority =
        (slashIndex < 0 ? rest : rest.substring(0, slashIndex)).toLowerCase(Locale.ROOT);
    // A base URL often ends in a slash, which matches every path on the host.
    String path =
        slashIndex < 0 || slashIndex == rest.length() - 1 ? "/**" : rest.substring(slashIndex);
    if (authority.indexOf('@') >= 0) {
      throw new IllegalArgumentException(
          "a pattern takes no user or password; remove everything up to the @");
    }
    int colonIndex = authority.indexOf(':', authority.indexOf(']') + 1);
    String host = parseHost(colonIndex < 0 ? authority : authority.substring(0, colonIndex));
    int port = colonIndex < 0 ? ANY_PORT : parsePort(authority.substring(colonIndex + 1));
    return new HttpPattern(method, scheme, host, port, path);
  }

  /** Converts a URL's {@code host} to the form that {@link HttpRoute#getHost} returns. */
  public static String normalizeHost(String host) {
    String lower = host.toLowerCase(Locale.ROOT);
    return lower.endsWith(".") ? lower.substring(0, lower.length() - 1) : lower;
  }

  private static @Nullable String parseMethod(String text) {
    int end = 0;
    while (end < text.length() && Character.isLetter(text.charAt(end))) {
      end++;
    }
    if (end == 0 || end == text.length() || !TextFormat.isWhitespace(text.charAt(end))) {
      return null;
    }
    String method = text.substring(0, end).toUpperCase(Locale.ROOT);
    if (!METHODS.contains(method)) {
      throw new IllegalArgumentException(
          "'"
              + method
              + "' is not an HTTP method; use GET, POST, PUT, PATCH, DELETE or another standard method");
    }
    return method;
  }

  private static String stripMethod(String text, @Nullable String method) {
    int start = method == null ? 0 : method.length();
    while (start < text.length() && TextFormat.isWhitespace(text.charAt(start))) {
      start++;
    }
    for (int i = start; i < text.length(); i++) {
      if (TextFormat.isWhitespace(text.charAt(i))) {
        throw new IllegalArgumentException(
            "a pattern is one method and one address; write several as a list, [\"a\", \"b\"],"
                + " and a space in a path as %20");
      }
    }
    return text.substring(start);
  }

  private static String parseHost(String host) {
    boolean valid = !normalizeHost(host).isEmpty() && !host.contains("..");
    for (int i = 0; i < host.length(); i++) {
      valid &= Character.isLetterOrDigit(host.charAt(i)) || "*.-_[]:".indexOf(host.charAt(i)) >= 0;
    }
    if (!valid) {
      throw new IllegalArgumentException(
          "an outbound pattern starts with a host, such as \"api.example.com\", \"*:8080\" or"
              + " \"*/orders/**\"");
    }
    Glob.validate(host);
    return normalizeHost(host);
  }

  private static int parsePort(String text) {
    if (text.equals("*")) {
      return ANY_PORT;
    }
    int port = TextFormat.parseDigits(text, 65535);
    if (port < 1) {
      throw new IllegalArgumentException(
          "the port must be from 1 to 65535, or left out; an IPv6 address goes in [brackets]");
    }
    return port;
  }

  /** Returns whether {@code path.NAME} can be extracted from matching calls. */
  public boolean hasPathVariable(String name) {
    return path.hasVariable(name);
  }

  /** Returns the value of {@code path.NAME} in {@code matchingPath}. */
  public @Nullable String extractPathVariable(String name, String matchingPath) {
    return path.extractVariable(name, matchingPath);
  }

  public boolean requiresHttps() {
    return "https".equals(scheme);
  }

  public boolean matchesGet() {
    return method == null || method.equals("GET");
  }

  /** Does not test the host and path, which {@link RouteIndex} looks up. */
  boolean matchesMethodSchemeAndPort(HttpRoute route) {
    return (method == null
            || method.equals(route.getMethod())
            || (method.equals("GET") && route.getMethod().equals("HEAD")))
        && (scheme == null || scheme.equals(route.getScheme()))
        && (port == ANY_PORT || port == route.getPort());
  }

  @Override
  public String toString() {
    return (method == null ? "" : method + " ")
        + (scheme == null ? "" : scheme + "://")
        + host
        + (port == ANY_PORT ? "" : ":" + port)
        + formatPath();
  }

  private String formatPath() {
    if (host.isEmpty()) {
      return path.toString();
    }
    // After a host, a lone slash would mean every path.
    return path.text.equals("/**") ? "" : path.text.equals("/") ? "/." : path.toString();
  }

  @Override
  protected List<?> listValues() {
    return Arrays.asList(method, scheme, host, port, path);
  }
}
