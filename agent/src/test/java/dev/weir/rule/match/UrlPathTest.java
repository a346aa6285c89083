package dev.weir.rule.match;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.rule.SeededRandom;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UrlPathTest {
  private final SeededRandom random = new SeededRandom();

  @ParameterizedTest
  @CsvSource({
    "'', /", "/, /", "/../.., /", "/a/.hidden, /a/.hidden", "/a%2Fb, /a/b", "/caf%C3%A9, /café",
    "/a%3Bb, /a;b", "/%2525, /%25", "/100%, /100%", "/%zz%4, /%zz%4", "/%u0061, /a", "/a+b, /a+b",
  })
  void normalizesPath(String raw, String expected) {
    assertThat(UrlPath.normalize(raw)).isEqualTo(expected);
  }

  @Test
  void doesNotDecodeNonAsciiDigits() {
    assertThat(UrlPath.normalize("/%４１%u004１")).isEqualTo("/%４１%u004１");
  }

  @Test
  void equivalentPathsNormalizeToSameValue() {
    for (int i = 0; i < 5000; i++) {
      StringBuilder raw = new StringBuilder();
      for (String segment :
          List.of(
              random.pickOne("api", "%61pi", "ap%69"), random.pickOne("log", "%6Cog", "%6cog"))) {
        raw.append(
            random.pickSequence(3, "/", "/.", "/%2e", "/x/..", "/x/%2E%2e", "/x/..;a", "/;a"));
        raw.append('/').append(segment).append(random.pickOne("", ";a=b", ";"));
      }
      raw.append(random.pickSequence(2, "/", "/."));
      assertThat(UrlPath.normalize(raw.toString())).as("%s", raw).isEqualTo("/api/log");
    }
  }

  @Test
  void normalizedPathHasNoEmptyOrDotSegment() {
    for (int i = 0; i < 5000; i++) {
      String raw =
          random.pickSequence(10, "/", "/", ".", "%", "%2e", "%2f", "%ff", "%u", ";", "a", "2");
      assertThat(UrlPath.normalize(raw)).as(raw).matches("(?s)/|(/(?!\\.\\.?(/|\\z))[^/]+)+");
    }
  }

  @ParameterizedTest
  @CsvSource({"/a/../b, true", "/a/%2e, true", "/a/..;x/b, true", "/a/..b, false", "/a//b, false"})
  void detectsDotSegments(String raw, boolean expected) {
    assertThat(UrlPath.normalizeUnlessDotSegment(raw))
        .isEqualTo(expected ? null : UrlPath.normalize(raw));
  }
}
