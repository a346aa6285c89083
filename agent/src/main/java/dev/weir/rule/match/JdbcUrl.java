package dev.weir.rule.match;

import dev.weir.rule.text.TextFormat;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Builds a database's label from a JDBC URL: the subprotocol, hosts, ports and database name.
 *
 * <p>This class finds the subprotocol and skips the credentials. {@link JdbcLocationParser} then
 * copies the parts that it recognizes and stops at anything else. An {@code @} can end the
 * credentials or be part of a password, in the credentials or in a property. If the URL does not
 * determine which, the label ends after the subprotocol. Each character is read a constant number
 * of times.
 */
final class JdbcUrl {
  /** Prefixes that delegate to the driver named after them. */
  private static final Set<String> WRAPPERS =
      splitNames("jdbc p6spy log4jdbc log4 otel tracing aws-wrapper jdbc-secretsmanager tc jamon");

  /** Drivers whose location is a file name or similar free text, with no positional password. */
  private static final Set<String> FILE_DRIVERS =
      splitNames(
          "h2 hsqldb derby sqlite duckdb firebird firebirdsql ucanaccess shardingsphere phoenix exa");

  /** The driver types that precede {@code user/password@} in Oracle's syntax. */
  private static final Set<String> ORACLE_DRIVER_TYPES = splitNames("thin oci oci8 kprb");

  /** CUBRID's URL is {@code host:port:database:user:password:}. */
  private static final int CUBRID_LOCATION_FIELDS = 3;

  private final String url;

  /** The index after the last colon of the leading {@code name:name:} sequence. */
  private int schemeEnd;

  /** The driver's name, and the index after its colon. */
  private String driver = "";

  private int driverEnd;

  private JdbcUrl(String url) {
    this.url = url;
    readScheme();
  }

  /** Returns the label for {@code url}, which must be in lower case. */
  static String toLabel(String url) {
    return new JdbcUrl(url).buildLabel();
  }

  static Set<String> splitNames(String names) {
    return new HashSet<>(Arrays.asList(names.split(" ", -1)));
  }

  private void readScheme() {
    boolean isKnownDriver = false;
    for (int i = 0; i < url.length(); i++) {
      char c = url.charAt(i);
      if (c == ':') {
        String name = url.substring(schemeEnd, i);
        schemeEnd = i + 1;
        boolean isKnown =
            FILE_DRIVERS.contains(name) || name.equals("oracle") || name.equals("cubrid");
        if (!isKnownDriver && (isKnown || driver.isEmpty() || WRAPPERS.contains(driver))) {
          driver = name;
          driverEnd = schemeEnd;
          isKnownDriver = isKnown;
        }
      } else if (!JdbcLocationParser.isNameCharacter(c) && !(c == '=' && isUrlPropertyAt(i))) {
        return;
      }
    }
  }

  /** Avatica's drivers have the form {@code jdbc:avatica:remote:url=http://host}. */
  private boolean isUrlPropertyAt(int equalsIndex) {
    return equalsIndex == schemeEnd + "url".length()
        && (url.startsWith("url=http://", schemeEnd) || url.startsWith("url=https://", schemeEnd));
  }

  private String buildLabel() {
    if (schemeEnd == 0) {
      return "jdbc:";
    }
    if (driver.equals("cubrid") && !url.startsWith("//", driverEnd)) {
      return url.substring(0, driverEnd)
          + new JdbcLocationParser(url, driverEnd).readFields(CUBRID_LOCATION_FIELDS);
    }
    if (url.startsWith("//", schemeEnd)) {
      int start = schemeEnd + 2;
      // BigQuery nests one URL in another.
      if (url.startsWith("https://", start) || url.startsWith("http://", start)) {
        start = url.indexOf("//", start) + 2;
      }
      return url.substring(0, start) + readAfterUserInfo(start);
    }
    int typeEnd = url.indexOf(':', driverEnd) + 1;
    if (typeEnd > 0 && ORACLE_DRIVER_TYPES.contains(url.substring(driverEnd, typeEnd - 1))) {
      return buildOracleLabel(typeEnd);
    }
    return driver.equals("oracle") ? buildOracleLabel(driverEnd) : buildOpaqueLabel();
  }

  /** Reads {@code [user[:password]@]hosts[/database]} at {@code first}. */
  private String readAfterUserInfo(int first) {
    boolean isFile = FILE_DRIVERS.contains(driver);
    int start = first;
    for (int atIndex = url.indexOf('@', start); atIndex >= 0; atIndex = url.indexOf('@', start)) {
      int equalsIndex = findEquals(start, atIndex);
      if (equalsIndex >= 0) {
        // The @ is in a property's value if a well-formed location precedes the property.
        JdbcLocationParser location = new JdbcLocationParser(url, start);
        String text = location.readHostsAndPath(isFile);
        if (start == first
            ? location.isWellFormed()
            : location.isAtPropertyList() && text.indexOf('/') >= 0) {
          return text;
        }
        if (start != first || mayBeProperty(start, equalsIndex)) {
          return "";
        }
      }
      start = atIndex + 1;
    }
    return new JdbcLocationParser(url, start).readHostsAndPath(isFile);
  }

  /** Returns whether the text before an {@code =} could be other than {@code user:password}. */
  private boolean mayBeProperty(int start, int equalsIndex) {
    String text = url.substring(start, equalsIndex);
    for (int i = 0; i < text.length(); i++) {
      if ("?;&/,(# ".indexOf(text.charAt(i)) >= 0) {
        return true;
      }
    }
    int colon = text.indexOf(':');
    return colon < 0 || colon != text.lastIndexOf(':') || endsWithCredentialKey(start, equalsIndex);
  }

  private boolean endsWithCredentialKey(int start, int equalsIndex) {
    int keyStart = equalsIndex;
    while (keyStart > start && JdbcLocationParser.isNameCharacter(url.charAt(keyStart - 1))) {
      keyStart--;
    }
    String key = url.substring(keyStart, equalsIndex);
    return TextFormat.suggestsCredential(key) || key.contains("pwd");
  }

  /** Handles {@code [user/password]@address}, which begins at {@code start}. */
  private String buildOracleLabel(int start) {
    String prefix = url.substring(0, start);
    int atIndex = url.indexOf('@', skipQuotedPassword(start));
    if (atIndex < 0) {
      return prefix;
    }
    String address =
        hasCredentialProperty(start, atIndex) ? null : readOracleAddress(start, atIndex);
    return prefix + "@" + (address == null ? "" : address);
  }

  private int skipQuotedPassword(int start) {
    int slash = url.indexOf('/', start);
    boolean isQuoted =
        slash >= 0 && url.startsWith("\"", slash + 1) && url.lastIndexOf('@', slash) < start;
    return isQuoted ? Math.max(start, url.indexOf('"', slash + 2)) : start;
  }

  private boolean hasCredentialProperty(int start, int end) {
    for (int i = findEquals(start, end); i >= 0; i = findEquals(i + 1, end)) {
      if (endsWithCredentialKey(start, i)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Returns null if it is ambiguous which {@code @}, from {@code firstAt} on, ends the password.
   */
  private @Nullable String readOracleAddress(int credentialsStart, int firstAt) {
    boolean hasPassword = firstAt > credentialsStart + 1;
    int start = firstAt + 1;
    for (int atIndex = url.indexOf('@', start); atIndex >= 0; atIndex = url.indexOf('@', start)) {
      if (findEquals(start, atIndex) >= 0) {
        if ((hasPassword || start != firstAt + 1) && !url.startsWith("(description", start)) {
          return null;
        }
        break;
      }
      start = atIndex + 1;
    }
    return new JdbcLocationParser(url, start).readOracleAddress();
  }

  /** Handles a URL without {@code //}, such as {@code jdbc:h2:mem:a} or {@code jdbc:db2:a}. */
  private String buildOpaqueLabel() {
    String prefix = url.substring(0, driverEnd);
    boolean isFile = FILE_DRIVERS.contains(driver);
    int atIndex = url.indexOf('@', driverEnd);
    if (isFile && (atIndex < 0 || isFilePath() || findEquals(driverEnd, atIndex) >= 0)) {
      return prefix + new JdbcLocationParser(url, driverEnd).readFileName();
    }
    if (atIndex >= 0 && findEquals(driverEnd, atIndex) < 0) {
      return buildOracleLabel(driverEnd);
    }
    JdbcLocationParser location = new JdbcLocationParser(url, driverEnd);
    String text = location.readOpaqueAddress();
    return atIndex < 0 || location.isWellFormed() ? prefix + text : prefix;
  }

  private boolean isFilePath() {
    return url.startsWith("file:", driverEnd) || "/.~".indexOf(url.charAt(driverEnd)) >= 0;
  }

  /** Returns the index of the first {@code =} in {@code [start, end)}, or -1. */
  private int findEquals(int start, int end) {
    for (int i = start; i < end; i++) {
      if (url.charAt(i) == '=') {
        return i;
      }
    }
    return -1;
  }
}
