package dev.weir.rule.match;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.rule.SeededRandom;
import dev.weir.rule.StubRoute;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RouteIndexTest {
  private final SeededRandom random = new SeededRandom();

  private static Pattern toRegex(List<String> segments) {
    StringBuilder regex = new StringBuilder();
    for (String segment : segments) {
      if (segment.equals("**")) {
        regex.append("(/[^/]*)*");
      } else if (segment.startsWith("{")) {
        regex.append("/[^/]+");
      } else {
        regex.append('/').append(segment.replace("**", ".{0,}").replace("*", "[^/]*"));
      }
    }
    return Pattern.compile(segments.isEmpty() ? "/" : regex.toString());
  }

  private static boolean matches(HttpPattern pattern, HttpRoute route) {
    return new HttpPatterns(List.of(pattern)).matches(route);
  }

  @Test
  void findsSamePathMatchesAsRegex() {
    for (int iteration = 0; iteration < 300; iteration++) {
      RouteIndex<Pattern> index = new RouteIndex<>();
      List<Pattern> regexes = new ArrayList<>();
      for (int i = 0; i < 25; i++) {
        List<String> segments =
            IntStream.range(0, random.nextInt(6))
                .mapToObj(n ->
                    random.pickOne(
                        "a",
                        "b",
                        "ab",
                        "*",
                        "**",
                        "**",
                        "a*",
                        "*b",
                        "*a*",
                        "a**",
                        "**b",
                        "{p" + n + "}"))
                .toList();
        regexes.add(toRegex(segments));
        index.add(HttpPattern.parseInbound("/" + String.join("/", segments)), regexes.get(i));
      }
      for (int i = 0; i < 25; i++) {
        String path = UrlPath.normalize(random.pickSequence(7, "/a", "/b", "/ab", "/ba", "/aab"));
        assertThat(index.find(StubRoute.ofInbound("GET", path)).stream().map(entry -> entry.value))
            .as(path)
            .containsExactlyInAnyOrderElementsOf(
                regexes.stream().filter(regex -> regex.matcher(path).matches()).toList());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"/**", "/**/a", "/a**", "/**/*a*", "/*/**"})
  void pathologicalPathTerminates(String repeatedSegment) {
    HttpPattern pattern = HttpPattern.parseInbound(repeatedSegment.repeat(8) + "/b");
    assertThat(matches(pattern, StubRoute.ofInbound("GET", "/a".repeat(4000)))).isFalse();
    assertThat(matches(pattern, StubRoute.ofInbound("GET", "/a".repeat(4000) + "/b"))).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "a.com, POST, https, a.com, 8443, /x/y, true",
    "A.com., GET, http, a.com, 80, /, true",
    "a.com, GET, http, ba.com, 80, /, false",
    "*.a.com, GET, http, x.y.a.com, 80, /, true",
    "*.a.com, GET, http, a.com, 80, /, false",
    "a.com:80, GET, http, a.com, 8080, /, false",
    "https://a.com, GET, http, a.com, 443, /, false",
    "GET a.com, HEAD, http, a.com, 80, /, true",
    "HEAD a.com, GET, http, a.com, 80, /, false",
    "*/v1/**, GET, http, a.com, 80, /v1, true",
    "*/v1/**, GET, http, a.com, 80, /v10, false",
    "[::1]:80, GET, http, [::1], 80, /, true",
  })
  void matchesOutboundCalls(
      String pattern,
      String method,
      String scheme,
      String host,
      int port,
      String path,
      boolean expected) {
    assertThat(
            matches(
                HttpPattern.parseOutbound(pattern),
                new StubRoute(method, scheme, host, port, path)))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "/a/{id}/**, /a/7/b/c, 7",
    "/**/{id}/b, /x/y/7/b, 7",
    "/*/{id}, /a/long, long",
    "/**/{id}, /7, 7"
  })
  void extractsPathVariable(String pattern, String path, String expected) {
    assertThat(HttpPattern.parseInbound(pattern).extractPathVariable("id", path))
        .isEqualTo(expected);
  }
}
