package dev.weir.rule.match;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.rule.StubRoute;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The input is a path, and then patterns, one on each line. */
public final class MatchingFuzzer {
  private static final Pattern PATH_TOKEN =
      Pattern.compile("(?s)/\\*\\*(?=/|\\z)|\\*\\*|\\{[^/]*}|.");

  private MatchingFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String[] lines = new String(input, UTF_8).split("\n", -1);
    String path = UrlPath.normalize(lines[0]);
    RouteIndex<String> index = new RouteIndex<>();
    List<String> expected = new ArrayList<>();
    for (String line : List.of(lines).subList(1, lines.length)) {
      PatternFuzzer.tryParse("GET " + line, HttpPattern::parseInbound)
          .ifPresent(pattern -> {
            index.add(pattern, line);
            var tokens = PATH_TOKEN.matcher(pattern.path.text).results();
            if (matches(tokens.map(MatchResult::group).toList(), path)) {
              expected.add(line);
            }
          });
      PatternFuzzer.tryParse(line, text -> new GlobSet(List.of(text)))
          .ifPresent(
              glob -> assertThat(glob.matches(path)).as(line).isEqualTo(matchesText(line, path)));
    }
    assertThat(index.find(StubRoute.ofInbound("GET", path)).stream().map(entry -> entry.value))
        .as(path)
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  private static boolean matchesText(String glob, String text) {
    return matches(glob.chars().mapToObj(c -> c == '*' ? "**" : "" + (char) c).toList(), text);
  }

  /**
   * Reference matcher that tracks every position in {@code text} that the tokens so far can reach.
   */
  private static boolean matches(List<String> tokens, String text) {
    BitSet reachablePositions = new BitSet();
    reachablePositions.set(0);
    for (String token : tokens) {
      BitSet next = new BitSet();
      reachablePositions.stream().forEach(from -> advance(token, text, from, next));
      reachablePositions = next;
    }
    return reachablePositions.get(text.length());
  }

  private static void advance(String token, String text, int from, BitSet ends) {
    int slash = text.indexOf('/', from);
    int segmentEnd = slash < 0 ? text.length() : slash;
    if (token.equals("/**")) {
      ends.set(from, slash == from ? text.length() + 1 : from + 1);
    } else if (token.equals("**")) {
      ends.set(from, text.length() + 1);
    } else if (token.equals("*")) {
      ends.set(from, segmentEnd + 1);
    } else if (token.startsWith("{") && token.length() > 1) {
      ends.set(from + 1, segmentEnd + 1);
    } else if (text.startsWith(token, from)) {
      ends.set(from + token.length());
    }
  }
}
