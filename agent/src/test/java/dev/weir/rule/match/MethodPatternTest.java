package dev.weir.rule.match;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.rule.SeededRandom;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MethodPatternTest {
  private final SeededRandom random = new SeededRandom();

  private static boolean matches(
      String pattern, String type, String name, List<String> parameters) {
    return MethodPattern.anyMatches(
        List.of(new MethodPattern("x.Other.none"), new MethodPattern(pattern)),
        List.of(type, "a.Api"),
        name,
        parameters);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a.B.get                    | a.B   | get      | int                | true
          a.B.get                    | a.BB  | get      | int                | false
          a.Api.get                  | a.B   | get      |                    | true
          a.B.C.get                  | a.B$C | get      |                    | true
          a.*.get*                   | a.b.C | getAll   |                    | true
          a.B.*                      | a.B   | toString |                    | false
          a.B.toString               | a.B   | toString |                    | true
          a.B.get()                  | a.B   | get      | int                | false
          a.B.get(String...)         | a.B   | get      | java.lang.String[] | true
          a.B.get(String)            | a.B   | get      | a.MyString         | false
          a.B::get(Map.Entry<K, V>)  | a.B   | get      | java.util.Map$Entry | true
          """)
  void matchesMethods(
      String pattern, String type, String name, String parameter, boolean expected) {
    assertThat(matches(pattern, type, name, parameter == null ? List.of() : List.of(parameter)))
        .isEqualTo(expected);
  }

  @Test
  void equivalentSignatureFormsMatchAndRoundTrip() {
    List<String> types = List.of("java.util.List", "int[]");
    for (int i = 0; i < 500; i++) {
      String source =
          random.pickOne("a.B.C", "a.B$C", "a.*", "*")
              + random.pickOne(".", "#", "::")
              + random.pickOne("get(", "g*t (", "*( ")
              + random.pickOne("List", "java.util.List", "List<Map<A, B>>")
              + random.pickOne(",", " , ")
              + random.pickOne("int[])", "int [] )", "int...)");
      for (String pattern : List.of(source, new MethodPattern(source).toString())) {
        assertThat(matches(pattern, "a.B$C", "get", types)).as(pattern).isTrue();
        assertThat(matches(pattern, "a.B$C", "get", types.subList(0, 1))).as(pattern).isFalse();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "get",
        "a.B.",
        "a..get",
        "a.B.get(",
        "a.B.get(int x)",
        "a.B.get(int,)",
        "void a.B.get"
      })
  void rejectsMalformedPattern(String source) {
    assertThatThrownBy(() -> new MethodPattern(source))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
