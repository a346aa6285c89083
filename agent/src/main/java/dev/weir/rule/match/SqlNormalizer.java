package dev.weir.rule.match;

import dev.weir.rule.text.TextFormat;
import java.util.ArrayList;
import java.util.List;

/** Normalizes SQL to the form that {@code sql} patterns are matched against. */
public final class SqlNormalizer {
  private SqlNormalizer() {}

  /** Throws {@link IllegalArgumentException}, with a hint, if a pattern is invalid. */
  public static GlobSet compilePatterns(List<String> sources) {
    List<String> patterns = new ArrayList<>();
    for (String pattern : sources) {
      String text = normalize(pattern);
      if (text.isEmpty()) {
        throw new IllegalArgumentException(
            "an sql pattern needs a statement, such as \"select * from report*\"");
      }
      patterns.add(text);
    }
    return new GlobSet(patterns);
  }

  /**
   * Converts to lower case, collapses whitespace, and removes leading comments and a trailing
   * semicolon.
   */
  public static String normalize(String sql) {
    return normalize(sql, Integer.MAX_VALUE);
  }

  /** Returns the normalized SQL, or a prefix of it that is longer than {@code prefixLength}. */
  public static String normalize(String sql, int prefixLength) {
    StringBuilder text = new StringBuilder(Math.min(sql.length() - 1, prefixLength) + 1);
    for (int index = skipLeadingComments(sql); index < sql.length(); index++) {
      char c = sql.charAt(index);
      if (!TextFormat.isWhitespace(c)) {
        text.append(Character.toLowerCase(c));
        if (text.length() > prefixLength && c != ';') {
          break;
        }
      } else if (text.charAt(text.length() - 1) != ' ') {
        text.append(' ');
      }
    }
    int length = text.length();
    while (length > 0 && (text.charAt(length - 1) == ' ' || text.charAt(length - 1) == ';')) {
      length--;
    }
    return text.substring(0, length);
  }

  /**
   * Returns how many leading characters of a statement determine whether it matches {@code
   * patterns}. Unbounded if any {@code *} is followed by more text.
   */
  public static int getRequiredPrefixLength(GlobSet patterns) {
    int prefixLength = 0;
    for (String pattern : patterns.patterns) {
      int wildcardIndex = pattern.indexOf('*');
      if (wildcardIndex >= 0 && wildcardIndex < pattern.length() - 1) {
        return Integer.MAX_VALUE;
      }
      prefixLength = Math.max(prefixLength, pattern.length());
    }
    return prefixLength;
  }

  /** Returns the index at which the statement begins, after whitespace and comments. */
  public static int skipLeadingComments(String sql) {
    int index = 0;
    while (index < sql.length()) {
      if (TextFormat.isWhitespace(sql.charAt(index))) {
        index++;
      } else if (sql.startsWith("/*", index)) {
        int end = sql.indexOf("*/", index + 2);
        index = end < 0 ? sql.length() : end + 2;
      } else if (sql.startsWith("--", index) || sql.charAt(index) == '#') {
        while (index < sql.length() && sql.charAt(index) != '\n' && sql.charAt(index) != '\r') {
          index++;
        }
      } else {
        break;
      }
    }
    return index;
  }
}
