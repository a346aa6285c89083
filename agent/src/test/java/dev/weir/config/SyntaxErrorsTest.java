package dev.weir.config;

import static dev.weir.config.RulesDirectory.toSingleRuleFile;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.weir.config.hocon.InvalidRulesException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SyntaxErrorsTest extends AbstractRulesFileTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          inbound = /api/**                 | rules.r.inbound: '*' is not allowed outside quotes here; put the whole value in double quotes
          outbound = https://a.example      | rules.r.outbound: ':' is not allowed outside quotes
          inbound = [/users/{id}]           | rules.r.inbound: '{' is not allowed outside quotes
          inbound = “/a”                    | rules.r.inbound: curly and single quotes are not supported
          inbound = '/a'                    | rules.r.inbound: curly and single quotes are not supported
          inbound = "/a”                    | rules.r.inbound: a quote is not closed
          inbound = "/a";                   | rules.r.inbound: a semicolon does not end a setting
          inbound = ["/a" "/b"]             | rules.r.inbound: two values have no separator
          inbound = "/a", "/b"              | rules.r: a name has no value; write name = value, and several values as [a, b]
          inbound = ["/a"                   | rules.r.inbound: a [ is never closed
          inbound = ["/a",, "/b"]           | rules.r.inbound: this , is unexpected
          inbound = "/a\\d"                 | rules.r.inbound: a backslash in quotes
          limit { rate = 5/s per = ip }     | rules.r.limit.rate: '=' is not allowed outside quotes here; put a comma or a new line
          limit { rate = 5/s } breaker = on | rules.r.limit: two values have no separator
          limit { rate = }                  | rules.r.limit.rate: has no value
          limit = 1,000/s                   | rules.r: a comma splits a number
          limit = ${RATE:5/s}               | rules.r.limit: a substitution is ${NAME}
          limit = $RATE                     | rules.r.limit: '$' is not allowed outside quotes
          limit..rate = 5/s                 | rules.r: a name has a stray dot
          /* why */                         | rules.r: /* comments are not supported
          limit = [{ per += ip }]           | this is not valid HOCON
          """)
  void syntaxErrorHasHint(String line, String expectedPrefix) {
    assertThat(directory.readSingleError(toSingleRuleFile(line)))
        .startsWith("rules.conf:3: " + expectedPrefix);
  }

  static Stream<Arguments> reportsOriginOfErrorDetectedOnLaterLine() {
    return Stream.of(
        arguments(
            "rules {\n  a {\n    limit { rate = 1/s\n  }\n  b {\n  }\n}",
            "3: rules.a.limit: a { is never closed"),
        arguments(
            "rules {\n  a {\n    limit = 1/s\n  b {\n  }\n}\n", "2: rules.a: a { is never closed"),
        arguments("rules {\n  a {\n  }\n", "1: rules: a { is never closed"),
        arguments("rules {}\n# why\rmode = off\r", "2: a line ends in CR alone"),
        arguments("rules {\n}\n}", "3: a } has no matching {"),
        arguments("rules.a {\n inbound =\n limit = 1/s\n}", "2: rules.a.inbound: has no value"),
        arguments(
            "rules.a {\n inbound = [/a\n limit = 1/s\n}",
            "3: rules.a.inbound: a setting is inside a list"),
        arguments(
            "rules.a {\n sql = \"\"\"x\n}\n", "2: rules.a.sql: a triple quote is not closed"));
  }

  @ParameterizedTest
  @MethodSource
  void reportsOriginOfErrorDetectedOnLaterLine(String text, String expectedPrefix) {
    assertThat(directory.readSingleError(text)).startsWith("rules.conf:" + expectedPrefix);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          limit = 1/s                     | limit = 2/s                     | limit
          limit { rate = 1/s }            | limit { burst = 2 }             | limit
          limit { rate = 1/s, burst = 2 } | limit { rate = 2/s, burst = 2 } | limit
          limit { rate = 1/s }            | limit.rate = 2/s                | limit.rate
          limit.rate = 1/s                | limit = 2/s                     | limit
          limit = 1/s                     | limit.rate = 2/s                | limit
          limit = ${?RATE}                | limit = 2/s                     | limit
          """)
  void rejectsDuplicateKey(String first, String second, String settingPath) {
    assertThat(
            directory.readSingleError(toSingleRuleFile("inbound = /a, " + first + "\n" + second)))
        .startsWith("rules.conf:4: rules.r." + settingPath + ": is written twice, first on line 3");
  }

  @Test
  void reportsDuplicateRuleOnceAcrossBlocks() {
    String rules = "rules { a { inbound = /a, limit = 1/s } }\n";
    assertThat(directory.readSingleError(rules + rules.replace(" a ", " \"a\" ")))
        .startsWith("rules.conf:2: rules.a: is written twice");
  }

  @ParameterizedTest
  @CsvSource({"ISO-8859-1, 2", "UTF-16, 1", "UTF-16LE, 2", "UTF-32, 2"})
  void rejectsNonUtf8Encoding(String charset, int line) throws IOException {
    Files.write(directory.file.getPath(), "rules {}\n# café\n".getBytes(Charset.forName(charset)));
    assertThat(directory.readErrors())
        .containsExactly("rules.conf:" + line + ": the text is not UTF-8; save the file as UTF-8");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " \n", "# rules {}\n"})
  void rejectsEmptyFile(String text) {
    assertThat(directory.readSingleError(text))
        .isEqualTo("rules.conf: the file is empty; write rules {} if that is meant");
  }

  @Test
  void rejectsMissingFileAndDirectory() throws IOException {
    assertThat(directory.readErrors())
        .containsExactly("rules.conf: the file does not exist; check the path");
    Files.createDirectory(directory.file.getPath());
    assertThat(directory.readErrors()).singleElement().asString().contains("is not a regular file");
  }

  @Test
  void mutatedFileParsesOrErrorsNameTheFile() {
    String text =
        """
        base { rate = 5/s, per = header.T, tiers.a { keys = [x, "y*"], rate = ${base.rate} } }
        exempt = [/a], exempt += /b
        rules {
          a { inbound = ["GET /a/{id}", ${?P}], limit = ${base} { burst = 9 }, when.query.q = 1 }
          b { jdbc = "*", sql = \"""select 1\""", breaker { window = 1.5s }, limit = [${rules.a.limit}] }
        }
        """;
    String mutationCharacters = "{}[]\",.=:$?+#/ \n\\0a*%";
    Random random = new Random(1);
    for (int i = 0; i < 3000; i++) {
      StringBuilder mutated = new StringBuilder(text);
      int index = random.nextInt(text.length() - 3);
      mutated.replace(
          index,
          index + random.nextInt(3),
          random.nextBoolean()
              ? ""
              : "" + mutationCharacters.charAt(random.nextInt(mutationCharacters.length())));
      try {
        assertThat(directory.read(mutated.toString()).rules).isNotEmpty();
      } catch (InvalidRulesException e) {
        assertThat(e.getMessage().lines())
            .as("%s", mutated)
            .allMatch(line -> line.startsWith(directory.file.getPath() + ":"));
      }
    }
  }
}
