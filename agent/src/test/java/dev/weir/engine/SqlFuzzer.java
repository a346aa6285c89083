package dev.weir.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.jdbc.SqlClassifier;
import dev.weir.engine.jdbc.SqlStatementType;
import dev.weir.rule.match.SqlNormalizer;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The input is a comment's text, and from its second line a statement. */
public final class SqlFuzzer {
  private static final Pattern LEADING_COMMENTS =
      Pattern.compile("(?s)(?:[\\x00-\\x20\\p{Z}]|/\\*.*?(?:\\*/|\\z)|(?:--|#)[^\\r\\n]*)*+");
  private static final Pattern TRANSACTION_END =
      Pattern.compile("(?iu)(?:commit|rollback)(?!\\p{javaJavaIdentifierPart})");

  /** Each statement writes, and any tilde may be replaced with a comment. */
  private static final List<String> WRITE_TEMPLATES =
      List.of(
          "select~charge~(1)",
          "select~\"charge\"~(1)",
          "select~a~into~b",
          "with a as (select 1)~update~t~set~b = 1",
          "with a as (select 1)~delete~from~t");

  private SqlFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String[] parts = new String(input, UTF_8).split("[\r\n]", 2);
    String sql = parts[parts.length - 1];
    String canonical = SqlNormalizer.normalize(sql);

    Matcher leadingComments = LEADING_COMMENTS.matcher(sql);
    assertThat(leadingComments.lookingAt()).isTrue();
    assertThat(SqlNormalizer.skipLeadingComments(sql)).isEqualTo(leadingComments.end());
    assertThat(SqlNormalizer.normalize(canonical)).isEqualTo(canonical);
    if (sql.chars().allMatch(c -> c < 128)) {
      boolean endsTransaction =
          TRANSACTION_END.matcher(sql.substring(leadingComments.end())).lookingAt();
      assertThat(!endsTransaction || SqlClassifier.classify(sql).bypassesGuards()).isTrue();
    }

    String blockComment = "/* " + parts[0].replace("*/", "* /") + "*/";
    for (String comment : List.of(blockComment, "--" + parts[0] + "\n")) {
      assertThat(SqlNormalizer.normalize(comment + sql.replace(" ", "\t "))).isEqualTo(canonical);
      assertThat(SqlClassifier.classify(comment + sql)).isEqualTo(SqlClassifier.classify(sql));
      for (String template : WRITE_TEMPLATES) {
        String commented = template.replace("~", comment);
        assertThat(SqlClassifier.classify(commented))
            .as(commented)
            .isNotEqualTo(SqlStatementType.READ);
      }
    }
  }
}
