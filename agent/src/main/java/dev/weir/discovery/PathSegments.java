package dev.weir.discovery;

import java.util.List;

/**
 * The segments of a normalized path: literal words, and placeholders for everything else. Only
 * literal words are stored, which excludes IDs, addresses, tokens, and characters that are special
 * in a pattern or a rules file.
 */
final class PathSegments {
  /** The placeholder for a segment that is not a literal word. */
  static final String ID = "*";

  /** The placeholder for a literal word that exceeded its parent's child limit. */
  static final String ANY_LITERAL = "?";

  /** The placeholder for all remaining segments of a path. */
  static final String REMAINDER = "**";

  private static final int MAX_LITERAL_LENGTH = 32;
  private static final int MAX_UPPERCASE_LETTERS = 4;

  /** Digits are accepted only in short segments such as {@code v2} and {@code oauth2}. */
  private static final int MAX_LENGTH_WITH_DIGIT = 6;

  private PathSegments() {}

  static boolean isLiteral(String path, int start, int end) {
    if (end - start > MAX_LITERAL_LENGTH) {
      return false;
    }
    int lowercaseCount = 0;
    int uppercaseCount = 0;
    for (int i = start; i < end; i++) {
      char c = path.charAt(i);
      if (c >= 'a' && c <= 'z') {
        lowercaseCount++;
      } else if (c >= 'A' && c <= 'Z') {
        uppercaseCount++;
      } else if (c >= '0' && c <= '9') {
        if (i < end - 1 || end - start > MAX_LENGTH_WITH_DIGIT) {
          return false;
        }
      } else if (c != '-' && c != '_' && c != '.') {
        return false;
      }
    }
    return lowercaseCount > 0 && uppercaseCount <= MAX_UPPERCASE_LETTERS;
  }

  /**
   * Returns whether {@code pattern}, whose placeholders are {@link #ID} and {@link #REMAINDER}, may
   * match calls to {@code route}.
   */
  static boolean mayMatch(List<String> pattern, List<String> route) {
    for (int i = 0; i < Math.max(pattern.size(), route.size()); i++) {
      String patternSegment = i < pattern.size() ? pattern.get(i) : null;
      String routeSegment = i < route.size() ? route.get(i) : null;
      if (REMAINDER.equals(patternSegment) || REMAINDER.equals(routeSegment)) {
        return true;
      }
      if (patternSegment == null
          || routeSegment == null
          || !(patternSegment.equals(ID)
              || routeSegment.equals(ANY_LITERAL)
              || patternSegment.equals(routeSegment))) {
        return false;
      }
    }
    return true;
  }
}
