package dev.weir.config.reader;

import dev.weir.config.hocon.HoconLexer;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Normalizes keys, and suggests corrections for misspelled ones. */
final class KeySuggester {
  private KeySuggester() {}

  /**
   * Converts to lower case and removes whitespace, hyphens and underscores, so that {@code maxKeys}
   * equals {@code max-keys}.
   */
  static String normalize(String word) {
    StringBuilder normalized = new StringBuilder(word.length());
    for (int i = 0; i < word.length(); i++) {
      char c = word.charAt(i);
      if (c != '-' && c != '_' && !HoconLexer.isWhitespace(c)) {
        normalized.append(Character.toLowerCase(c));
      }
    }
    return normalized.toString();
  }

  /** Returns the candidate that {@code word} is probably a misspelling of, or null. */
  static @Nullable String findClosest(String word, Collection<String> candidates) {
    String normalizedWord = normalize(word);
    String closest = null;
    int minDistance = Integer.MAX_VALUE;
    for (String candidate : candidates) {
      String normalizedCandidate = normalize(candidate);
      if (normalizedWord.length() > 2 * normalizedCandidate.length() + 2) {
        continue;
      }
      int distance = computeEditDistance(normalizedWord, normalizedCandidate);
      boolean isSubstring =
          normalizedWord.length() >= 4
              && (normalizedCandidate.contains(normalizedWord)
                  || normalizedWord.contains(normalizedCandidate));
      if (distance < minDistance
          && (distance <= Math.max(1, normalizedCandidate.length() / 3) || isSubstring)) {
        minDistance = distance;
        closest = candidate;
      }
    }
    return closest;
  }

  static String formatHint(String word, Collection<String> candidates) {
    String closest = findClosest(word, candidates);
    return closest == null
        ? "use one of " + String.join(", ", candidates)
        : "did you mean " + closest + "?";
  }

  /**
   * Returns the number of insertions, deletions, substitutions and adjacent transpositions that
   * turn {@code a} into {@code b}.
   */
  private static int computeEditDistance(String a, String b) {
    int[][] distances = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          distances[i][j] = i + j;
          continue;
        }
        int substitutionCost =
            distances[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        distances[i][j] =
            Math.min(substitutionCost, Math.min(distances[i - 1][j], distances[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          distances[i][j] = Math.min(distances[i][j], distances[i - 2][j - 2] + 1);
        }
      }
    }
    return distances[a.length()][b.length()];
  }
}
