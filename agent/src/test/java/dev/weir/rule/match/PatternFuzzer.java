package dev.weir.rule.match;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import java.util.function.Function;

/** The input is a pattern, which is parsed as each pattern type. */
public final class PatternFuzzer {
  private PatternFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String text = new String(input, UTF_8);
    assertRoundTrips(text, HttpPattern::parseInbound, pattern -> pattern.path.glob);
    assertRoundTrips(text, HttpPattern::parseOutbound, pattern -> pattern.host + pattern.path.glob);
    assertRoundTrips(
        text, MethodPattern::new, pattern -> pattern.typePattern + " " + pattern.namePattern);
    assertRoundTrips(text, JdbcPattern::new, JdbcPattern::toString);

    String label = JdbcPattern.toDatabaseLabel(text);
    tryParse(text, JdbcPattern::new)
        .filter(url -> !text.contains("*"))
        .ifPresent(url -> assertThat(url.matches(label)).isTrue());
    tryParse(text, MethodPattern::new)
        .ifPresent(method ->
            assertThat(
                    method.matchesType(method.typePattern)
                        && method.matchesName(method.namePattern))
                .isTrue());
  }

  private static <P> void assertRoundTrips(
      String text, Function<String, P> parser, Function<P, String> toSemanticKey) {
    tryParse(text, parser)
        .ifPresent(pattern -> {
          P reparsed = parser.apply(pattern.toString());
          assertThat(reparsed).hasToString(pattern.toString());
          assertThat(toSemanticKey.apply(reparsed)).isEqualTo(toSemanticKey.apply(pattern));
        });
  }

  /**
   * Asserts the exact exception class, because a subclass such as {@code NumberFormatException} has
   * no hint.
   */
  static <P> Optional<P> tryParse(String text, Function<String, P> parser) {
    try {
      return Optional.of(parser.apply(text));
    } catch (IllegalArgumentException e) {
      assertThat(e.getClass()).isEqualTo(IllegalArgumentException.class);
      return Optional.empty();
    }
  }
}
