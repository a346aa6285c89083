package dev.weir.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.rule.format.RuleFormatter;
import dev.weir.testing.TestRules;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriteSettingsTest {
  private static String formatRules(String settings) {
    return RuleFormatter.format(TestRules.parseFile("rules { only { " + settings + " } }"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          outbound = soap.test, Read-Only = yes                                 | read-only = true
          jdbc = "*", sql = "insert into audit*", read-only = true              | read-only = true
          method = a.B.c, read-only = true                                      | read-only = true
          inbound = "/graphql", read-only = true                                | read-only = true
          inbound = "/a", deadline = 1s, after-write = ENFORCE                  | after-write = enforce
          jdbc = "*", on = connect, limit = 1/s, after-write = enforce          | after-write = enforce
          method = a.B.c, timeout = 1s, after-write = enforce                   | after-write = enforce
          method = a.B.c, retry.idempotent = true                               | idempotent = true
          method = a.B.c, fallback { value = 0, on-writes = true }              | on-writes = true
          outbound = a.test, fallback { body = ok, on-writes = true }           | on-writes = true
          outbound = "https://a.test", fallback.url = "https://b.test"          | "https://b.test"
          """)
  void readsSettingAndItsOwnOutput(String settings, String expected) {
    String text = formatRules(settings);

    assertThat(text).contains(expected);
    assertThat(RuleFormatter.format(TestRules.parseFile(text))).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          outbound = a.test, read-only = false                                  | has no guard
          jdbc = "*", on = connect, read-only = true                            | with on = connect
          outbound = a.test, limit = 1/s, after-write = enforce                 | without a deadline
          jdbc = "*", timeout = 1s, after-write = enforce                       | without a deadline
          inbound = "/a", deadline = 1s, after-write = never                    | enforce
          jdbc = "*", retry.idempotent = true                                   | on jdbc rules
          outbound = a.test, fallback { status = 503, on-writes = true }        | reports failure
          method = a.B.c, fallback { throw = a.Busy, on-writes = true }         | reports failure
          outbound = a.test, fallback { url = "http://b", on-writes = true }    | with url or last-good
          outbound = a.test, fallback { on-writes = true }                      | is empty
          outbound = [a.test, "https://c.test"], fallback.url = "HTTP://b.test" | without TLS
          """)
  void rejectsSettingWithReason(String settings, String expectedReason) {
    assertThatThrownBy(() -> formatRules(settings)).hasStackTraceContaining(expectedReason);
  }
}
