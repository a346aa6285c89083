package dev.weir.rule.match;

/**
 * Compiles wildcard patterns for {@link GlobTrie}. The compiled form is the text with each wildcard
 * replaced by a Unicode noncharacter.
 */
public final class Glob {
  /**
   * The maximum pattern length. With {@link #MAX_WILDCARDS}, it bounds the time and recursion depth
   * of a match.
   */
  static final int MAX_LENGTH = 2000;

  static final int MAX_WILDCARDS = 32;

  /** Matches any sequence of characters. */
  static final char ANY = '\uFDD0';

  /** Matches any sequence of characters within a path segment. */
  static final char IN_SEGMENT = '\uFDD1';

  /** At least one character, up to the end of a path segment. */
  static final char SEGMENT = '\uFDD2';

  /** Any number of whole path segments, each with its leading slash. */
  static final char SEGMENTS = '\uFDD3';

  static final int WILDCARD_KINDS = 4;

  private Glob() {}

  static boolean isWildcard(char c) {
    return c >= ANY && c <= SEGMENTS;
  }

  /** Compiles a pattern in which {@code *} matches any sequence of characters. */
  public static String compileText(String pattern) {
    validate(pattern);
    return pattern.replace('*', ANY);
  }

  /** Compiles a path that has no doubled or trailing slash. */
  static String compilePath(String pattern) {
    validate(pattern);
    StringBuilder compiled = new StringBuilder();
    for (String segment : pattern.substring(1).split("/", -1)) {
      if (segment.equals("**")) {
        compiled.append(SEGMENTS);
      } else if (segment.startsWith("{")) {
        compiled.append('/').append(SEGMENT);
      } else {
        compiled.append('/');
        compiled.append(segment.replace("**", String.valueOf(ANY)).replace('*', IN_SEGMENT));
      }
    }
    return compiled.toString();
  }

  static void validate(String pattern) {
    if (pattern.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "a pattern may have at most " + MAX_LENGTH + " characters; shorten it with *");
    }
    int wildcardCount = 0;
    for (int i = 0; i < pattern.length(); i++) {
      char c = pattern.charAt(i);
      if (isWildcard(c)) {
        throw new IllegalArgumentException(
            "the pattern contains a Unicode noncharacter; retype it");
      }
      if (c == '*' || c == '{') {
        wildcardCount++;
      }
    }
    if (wildcardCount > MAX_WILDCARDS) {
      throw new IllegalArgumentException(
          "a pattern may have at most " + MAX_WILDCARDS + " wildcards; write it as several");
    }
  }

  /**
   * Counts the characters of an uncompiled {@code pattern}, excluding {@code *} and named segments.
   */
  public static int countLiteralCharacters(String pattern) {
    int literalCount = 0;
    boolean inName = false;
    for (int i = 0; i < pattern.length(); i++) {
      char c = pattern.charAt(i);
      inName |= c == '{';
      literalCount += inName || c == '*' ? 0 : 1;
      inName &= c != '}';
    }
    return literalCount;
  }
}
