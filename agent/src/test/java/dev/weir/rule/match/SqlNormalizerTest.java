package dev.weir.rule.match;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.rule.SeededRandom;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

class SqlNormalizerTest {
  private final SeededRandom random = new SeededRandom();

  @Test
  void ignoresCaseWhitespaceAndLeadingComments() {
    for (int i = 0; i < 2000; i++) {
      StringBuilder sql =
          new StringBuilder(
              random.pickSequence(3, " ", "/* a\n*b */", "/**/", "-- c\n", "# d\r\n"));
      for (String word : List.of("select", "id", "from", "t")) {
        sql.append(random.pickOne(word, word.toUpperCase(Locale.ROOT)));
        sql.append(random.pickOne(" ", "\t", "\r\n  ", "\u00a0"));
      }
      sql.append(random.pickSequence(2, ";", " "));
      assertThat(SqlNormalizer.normalize(sql.toString()))
          .as("%s", sql)
          .isEqualTo("select id from t");
    }
  }

  @Test
  void normalizationIsIdempotent() {
    for (int i = 0; i < 5000; i++) {
      String normalized =
          SqlNormalizer.normalize(
              random.pickSequence(8, "/*", "*/", "-", "#", "\n", " ", ";", "A"));
      assertThat(SqlNormalizer.normalize(normalized)).isEqualTo(normalized);
    }
  }

  @Test
  void requiredPrefixMatchesLikeFullStatement() {
    for (int i = 0; i < 20_000; i++) {
      GlobSet patterns =
          SqlNormalizer.compilePatterns(List.of("a" + random.pickSequence(4, "a", " ", ";", "*")));
      String sql = random.pickSequence(9, "a", "A", " ", ";", "/**/");

      assertThat(
              patterns.matches(
                  SqlNormalizer.normalize(sql, SqlNormalizer.getRequiredPrefixLength(patterns))))
          .as("%s against '%s'", patterns.patterns, sql)
          .isEqualTo(patterns.matches(SqlNormalizer.normalize(sql)));
    }
  }

  @Test
  void prefixPatternNormalizesOnlyStartOfLongStatement() {
    int prefixLength =
        SqlNormalizer.getRequiredPrefixLength(SqlNormalizer.compilePatterns(List.of("select*")));

    assertThat(SqlNormalizer.normalize("SELECT " + "x".repeat(100_000), prefixLength))
        .isEqualTo("select x");
  }

  @Test
  void rejectsPatternWithoutStatement() {
    assertThatThrownBy(() -> SqlNormalizer.compilePatterns(List.of("-- nothing")))
        .hasMessageContaining("needs a statement");
  }
}
