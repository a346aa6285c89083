package dev.weir.rule.match;

import dev.weir.rule.text.TextFormat;
import java.util.Set;

/**
 * Reads the hosts, ports and database name at one index of a JDBC URL. Each {@code read} method
 * copies the text that fits its syntax, and stops at the first character that does not. An instance
 * supports one read.
 */
final class JdbcLocationParser {
  /** The keys whose values locate a database or select a connection mode, and are never secret. */
  static final Set<String> SAFE_KEYS =
      JdbcUrl.splitNames(
          // Oracle's connect descriptors and LDAP names.
          "description_list description address_list address protocol host port connect_data sid"
              + " service_name instance_name server load_balance failover failover_mode type method"
              + " retries delay retry_count retry_delay connect_timeout transport_connect_timeout"
              + " expire_time enable sdu source_route security ssl_server_dn_match cn dc ou"
              // Informix, Teradata, Db2 and TimesTen.
              + " informixserver database dbs_port tmode charset currentschema dsn");

  private static final int MAX_PORT = 65_535;
  private static final int MAX_GROUP_DEPTH = 8;
  private static final char END = '\0';

  private final String url;
  private final StringBuilder output = new StringBuilder();
  private int index;
  private boolean hasDroppedEntry;

  JdbcLocationParser(String url, int start) {
    this.url = url;
    this.index = start;
  }

  static boolean isNameCharacter(char c) {
    return Character.isLetterOrDigit(c) || "._-*%$~+\\".indexOf(c) >= 0;
  }

  /** Returns whether the read stopped at the end of the URL or at the start of its properties. */
  boolean isWellFormed() {
    // In user:key=value, the colon precedes a password.
    boolean followsLocation =
        charAt(index) != ':' || output.indexOf("/") >= 0 || output.indexOf(":") >= 0;
    return isAtPropertyList() || (followsLocation && isPropertyAt(index));
  }

  /** Returns whether the read stopped at the end of the URL, a {@code ?} or a {@code ;}. */
  boolean isAtPropertyList() {
    return index == url.length() || charAt(index) == '?' || charAt(index) == ';';
  }

  /** Reads {@code host[:port][,...][/database]}. A host may be a MySQL key-value group. */
  String readHostsAndPath(boolean isFile) {
    if (isFile && Character.isLetter(charAt(index)) && url.startsWith(":/", index + 1)) {
      return readFileName();
    }
    int start = index;
    if (!copyHosts() || isGroupEndAmbiguous()) {
      index = start;
      return "";
    }
    if (charAt(index) == '/' && isFile) {
      return readFileName();
    }
    copyPath();
    return finishRead();
  }

  /** Reads a connect descriptor, an Easy Connect address, an LDAP name or a TNS alias. */
  String readOracleAddress() {
    if (charAt(skipWhitespace(index)) == '(') {
      return copyGroups(0) && !isGroupEndAmbiguous() ? output.toString().trim() : "";
    }
    copyUntilProperty(":/,[] ");
    return finishRead();
  }

  /** Reads any text up to the first property. */
  String readFileName() {
    copyUntilProperty(":/,[](){}@!#&' ");
    return finishRead();
  }

  /** Reads the first {@code fieldCount} colon-separated names. */
  String readFields(int fieldCount) {
    copyUntilProperty("");
    for (int i = 1; i < fieldCount && charAt(index) == ':' && !isPropertyAt(index); i++) {
      copyTo(skipName(index + 1));
    }
    return output.toString();
  }

  /** Reads {@code [protocol:]host:port[/database]}, {@code /path} or a single name. */
  String readOpaqueAddress() {
    int nameEnd = skipName(index);
    if (charAt(nameEnd) == '=') {
      copySafeProperty(index);
      return finishRead();
    }
    if (charAt(nameEnd) == ':' && skipPort(skipName(nameEnd + 1)) >= 0) {
      copyTo(nameEnd + 1);
    }
    int start = index;
    copyUntilProperty(",");
    int portEnd = skipPort(index);
    if (portEnd >= 0) {
      copyTo(portEnd);
    }
    if (portEnd >= 0 || index == start) {
      copyPath();
    }
    return finishRead();
  }

  /** Returns false if a key-value group is malformed. */
  private boolean copyHosts() {
    int bracketDepth = 0;
    while (true) {
      char c = charAt(index);
      if (url.startsWith("address=(", index)) {
        copyTo(index + "address=".length());
      } else if (c == '(') {
        if (!copyGroups(0) || ",]/?;\0".indexOf(charAt(index)) < 0) {
          return false;
        }
      } else if (c == '[' || (c == ']' && bracketDepth > 0)) {
        bracketDepth += c == '[' ? 1 : -1;
        copyTo(index + 1);
      } else if (c == ':' && skipPort(index) >= 0) {
        copyTo(skipPort(index));
      } else if (c == ',' && (!isPropertyAt(index) || url.startsWith(",address=(", index))) {
        copyTo(skipWhitespace(index + 1));
      } else if (c == ':' && bracketDepth > 0 && isIpv6FieldAt(index + 1)) {
        copyTo(index + 1);
      } else if (isNameCharacter(c) && charAt(skipName(index)) != '=') {
        copyTo(skipName(index));
      } else {
        return true;
      }
    }
  }

  private boolean isIpv6FieldAt(int start) {
    int end = start;
    while (end < start + 4 && TextFormat.parseDigit(charAt(end), 16) >= 0) {
      end++;
    }
    return ":].%".indexOf(charAt(end)) >= 0;
  }

  private void copyPath() {
    if (charAt(index) != '/') {
      return;
    }
    copyUntilProperty("/");
    // BigQuery puts the port after the path.
    int portEnd = skipPort(index);
    if (portEnd >= 0 && "?;\0".indexOf(charAt(portEnd)) >= 0) {
      copyTo(portEnd);
    }
  }

  /** Copies names and {@code separators}, but not a property's key or the separator before it. */
  private void copyUntilProperty(String separators) {
    int end = skipName(index);
    if (charAt(skipWhitespace(end)) == '=') {
      return;
    }
    while (end < url.length() && separators.indexOf(url.charAt(end)) >= 0) {
      int nameEnd = skipName(end + 1);
      if (charAt(nameEnd > end + 1 ? skipWhitespace(nameEnd) : nameEnd) == '=') {
        break;
      }
      end = nameEnd;
    }
    copyTo(end);
  }

  /** Copies the properties with safe keys that directly follow the location. */
  private String finishRead() {
    boolean isCopied = true;
    while (isCopied && isPropertyAt(index)) {
      isCopied = copySafeProperty(index + 1);
    }
    return output.toString().trim();
  }

  private boolean copySafeProperty(int keyStart) {
    int keyEnd = skipName(keyStart);
    int valueEnd = skipName(keyEnd + 1);
    boolean isSafe =
        SAFE_KEYS.contains(url.substring(keyStart, keyEnd))
            && ",;?\0".indexOf(charAt(valueEnd)) >= 0;
    if (isSafe) {
      copyTo(valueEnd);
    }
    return isSafe;
  }

  /** Copies consecutive parenthesized groups. Returns false if one is malformed. */
  private boolean copyGroups(int depth) {
    copyTo(skipWhitespace(index));
    while (charAt(index) == '(') {
      if (depth == MAX_GROUP_DEPTH || !copyGroup(depth)) {
        return false;
      }
      copyTo(skipWhitespace(index));
    }
    return true;
  }

  /** Copies the safe entries of {@code (key=value,key=value)}, where a value may be groups. */
  private boolean copyGroup(int depth) {
    int groupOffset = output.length();
    do {
      int entryOffset = output.length();
      output.append(entryOffset == groupOffset ? '(' : ',');
      int keyStart = skipWhitespace(++index);
      int keyEnd = skipName(keyStart);
      int equalsIndex = skipWhitespace(keyEnd);
      if (charAt(equalsIndex) != '=') {
        return false;
      }
      copyTo(skipWhitespace(equalsIndex + 1));
      int valueOffset = output.length();
      boolean hasSafeValue;
      if (charAt(index) != '(') {
        hasSafeValue = copyValue();
      } else if (copyGroups(depth + 1)) {
        hasSafeValue = output.indexOf("(", valueOffset) >= 0;
      } else {
        return false;
      }
      if (!hasSafeValue || !SAFE_KEYS.contains(url.substring(keyStart, keyEnd))) {
        output.setLength(entryOffset);
        hasDroppedEntry = true;
      }
    } while (charAt(index) == ',');
    if (charAt(index) != ')') {
      return false;
    }
    index++;
    if (output.length() > groupOffset) {
      output.append(')');
    }
    return true;
  }

  /** Copies an entry's value, and returns whether it is a name, a number or an address. */
  private boolean copyValue() {
    int end = index;
    boolean isSafe = true;
    if (charAt(end) == '"') {
      end = Math.max(end, url.indexOf('"', end + 1));
      isSafe = false;
    }
    for (; end < url.length(); end++) {
      char c = url.charAt(end);
      if (c == '(' || c == ')' || (c == ',' && isPropertyAt(end))) {
        break;
      }
      isSafe &= isNameCharacter(c) || c <= ' ' || ":[]".indexOf(c) >= 0;
    }
    copyTo(end);
    return isSafe;
  }

  /** A later {@code )} shows that a dropped value may extend beyond where its group was closed. */
  private boolean isGroupEndAmbiguous() {
    return hasDroppedEntry && url.indexOf(')', index) >= 0;
  }

  /** Returns whether a separator and {@code key=} are at {@code start}. */
  private boolean isPropertyAt(int start) {
    if (":/,".indexOf(charAt(start)) < 0) {
      return false;
    }
    int keyStart = skipWhitespace(start + 1);
    int keyEnd = skipName(keyStart);
    return keyEnd > keyStart && charAt(skipWhitespace(keyEnd)) == '=';
  }

  /** Returns the index after the {@code :port} at {@code start}, or -1 if there is none. */
  private int skipPort(int start) {
    if (charAt(start) != ':') {
      return -1;
    }
    int end = start + 1;
    while (TextFormat.parseDigit(charAt(end), 10) >= 0) {
      end++;
    }
    boolean isPort = TextFormat.parseDigits(url.substring(start + 1, end), MAX_PORT) >= 0;
    return isPort && ",/?;]\\: \0".indexOf(charAt(end)) >= 0 ? end : -1;
  }

  private int skipName(int start) {
    int end = start;
    while (isNameCharacter(charAt(end))) {
      end++;
    }
    return end;
  }

  private int skipWhitespace(int start) {
    int end = start;
    while (" \t\r\n".indexOf(charAt(end)) >= 0) {
      end++;
    }
    return end;
  }

  private char charAt(int position) {
    return position < url.length() ? url.charAt(position) : END;
  }

  private void copyTo(int end) {
    output.append(url, index, end);
    index = end;
  }
}
