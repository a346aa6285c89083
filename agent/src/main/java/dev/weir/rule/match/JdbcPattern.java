package dev.weir.rule.match;

import dev.weir.rule.value.ValueObject;
import java.util.Collections;
import java.util.List;

/** A JDBC URL pattern in which {@code *} matches any sequence of characters. */
public final class JdbcPattern extends ValueObject implements CallPattern {
  private final String text;
  private final GlobSet glob;

  /**
   * Throws {@link IllegalArgumentException} if {@code source} is invalid. The message has a hint
   * and never quotes the URL.
   */
  public JdbcPattern(String source) {
    text = normalizePattern(source);
    if (!text.startsWith("jdbc:") && !text.startsWith("*")) {
      throw new IllegalArgumentException(
          "a jdbc pattern is a URL, such as \"jdbc:postgresql://*/orders\", or \"*\" for all");
    }
    if (!canMatchLabel(text)) {
      throw new IllegalArgumentException(
          "a URL is matched without its parameters, user and password; remove them, as in"
              + " \"jdbc:postgresql://db:5432/orders\"");
    }
    glob = new GlobSet(Collections.singletonList(text));
  }

  /**
   * Returns the label of the database at {@code url}, which patterns match and output shows: its
   * subprotocol, hosts, ports and database name, in lower case.
   */
  public static String toDatabaseLabel(String url) {
    return stripDefaultPort(JdbcUrl.toLabel(toLowerCase(url.trim())));
  }

  /** Returns the label or pattern for a tier's {@code key}, which may be a URL with properties. */
  public static String normalizeTierKey(String key) {
    String pattern = normalizePattern(key);
    if (canMatchLabel(pattern)) {
      return pattern;
    }
    String label = toDatabaseLabel(key);
    if (pattern.indexOf('*') >= 0 && label.indexOf('*') < 0) {
      throw new IllegalArgumentException(
          "a key with * must have no parameters, user or password; remove them");
    }
    return label;
  }

  private static String normalizePattern(String pattern) {
    return stripDefaultPort(toLowerCase(pattern.trim()));
  }

  /** {@link String#toLowerCase} takes quadratic time on some characters. */
  private static String toLowerCase(String text) {
    char[] characters = text.toCharArray();
    for (int i = 0; i < characters.length; i++) {
      characters[i] = Character.toLowerCase(characters[i]);
    }
    return new String(characters);
  }

  /** Returns false if {@code pattern} has a part that labels omit, and that may be a secret. */
  private static boolean canMatchLabel(String pattern) {
    if (pattern.indexOf('*') < 0) {
      return toDatabaseLabel(pattern).equals(pattern);
    }
    boolean hasSlash = false;
    for (int i = 0; i < pattern.length(); i++) {
      char c = pattern.charAt(i);
      hasSlash |= c == '/';
      boolean endsCredentials =
          c == '@' && (hasSlash || i == 0 || ":*".indexOf(pattern.charAt(i - 1)) < 0);
      if (c == '?' || c == ';' || endsCredentials || (c == '=' && !hasSafeKey(pattern, i))) {
        return false;
      }
    }
    return true;
  }

  private static boolean hasSafeKey(String pattern, int equalsIndex) {
    int end = equalsIndex;
    while (end > 0 && pattern.charAt(end - 1) == ' ') {
      end--;
    }
    int start = end;
    while (start > 0
        && pattern.charAt(start - 1) != '*'
        && JdbcLocationParser.isNameCharacter(pattern.charAt(start - 1))) {
      start--;
    }
    String key = pattern.substring(start, end);
    boolean isSuffix = start > 0 && pattern.charAt(start - 1) == '*';
    for (String safeKey : JdbcLocationParser.SAFE_KEYS) {
      if (isSuffix ? safeKey.endsWith(key) : safeKey.equals(key)) {
        return true;
      }
    }
    return key.equals("url") && pattern.startsWith("http", equalsIndex + 1);
  }

  /** MariaDB's driver omits the default port from the URL that a connection reports. */
  private static String stripDefaultPort(String url) {
    return url.startsWith("jdbc:mariadb:")
        ? url.replace(":3306/", "/").replace(":3306,", ",")
        : url;
  }

  public boolean matches(String database) {
    return glob.matches(database);
  }

  @Override
  public String toString() {
    return text;
  }

  @Override
  protected List<?> listValues() {
    return Collections.singletonList(text);
  }
}
