package dev.weir.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.RuleSelector;
import dev.weir.rule.RuleSet;
import dev.weir.rule.format.RuleFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RuleSelectorReadingTest extends AbstractRulesFileTest {
  private RuleSelector readSelector(String settings) throws InvalidRulesException {
    return directory.readRule(settings + "\nconcurrency = 1").selector;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          inbound = "post   /login/"                 | inbound  | [POST /login]
          Inbound = [GET /a, "/b/**"]                | inbound  | [GET /a, /b/**]
          inbound = "/a%20b/100%25/x%3Fy%3Bz"        | inbound  | [/a%20b/100%25/x%3fy%3bz]
          outbound = "HTTPS://API.Example.com:8443/" | outbound | [https://api.example.com:8443]
          outbound = "get *.example.com/v1/{id}"     | outbound | [GET *.example.com/v1/{id}]
          outbound = "example.com/."                 | outbound | [example.com/.]
          jdbc = "JDBC:PostgreSQL://*/orders"        | jdbc     | [jdbc:postgresql://*/orders]
          method = "a.B#c(List<String>,int...)"      | method   | [a.B.c(List, int[])]
          """)
  void readsTargets(String source, String target, String patterns) throws InvalidRulesException {
    RuleSelector selector = readSelector(source);
    assertThat(selector.target).hasToString(target);
    assertThat(selector.patterns).hasToString(patterns);
  }

  @Test
  void readsJdbcSelectorSettings() throws InvalidRulesException {
    RuleSelector selector =
        readSelector("jdbc = \"*\", except = \"jdbc:h2:*\", sql = \"SELECT  * FROM a;\"");
    assertThat(selector.exclusions).hasToString("[jdbc:h2:*]");
    assertThat(selector.sqlPatterns.patterns).containsExactly("select * from a");
    assertThat(selector.onConnect).isFalse();
    assertThat(readSelector("jdbc = \"*\", on = Connect").onConnect).isTrue();
  }

  @Test
  void readsConditions() throws InvalidRulesException {
    RuleSelector selector =
        readSelector(
            """
            method = a.B.c
            when { header { X-Tier = gold }, query.a.b = [007, ""], "cookie.S" = "x\\n\\"*", arg.0 = 1.50 }
            unless { ip = [10.0.0.0/8, "::1"], inbound = "/reports/**" }\
            """);
    Map<String, List<String>> values = new HashMap<>();
    selector.when.valuePatterns.forEach((key, globs) -> values.put(key.toString(), globs.patterns));
    assertThat(values)
        .isEqualTo(
            Map.of(
                "header.x-tier", List.of("gold"),
                "query.a.b", List.of("007", ""),
                "cookie.S", List.of("x\n\"*"),
                "arg.0", List.of("1.50")));
    assertThat(selector.unless.clientRanges).hasToString("[10.0.0.0/8, ::1]");
    assertThat(selector.unless.inboundPatterns.patterns).hasToString("[/reports/**]");
  }

  @Test
  void readsTheTopLevelAndSortsRulesByName() throws InvalidRulesException {
    RuleSet rules =
        directory.read(
            """
            Mode = OBSERVE, trustedProxies = 10.0.0.1, exempt = /health
            rules { b { inbound = /b, limit = 1/s, mode = off }, gone = null }
            rules { "api.v1" { inbound = /a, limit.rate = 1/s, limit.burst = 2 } }
            rules.007 { inbound = /c, limit = 1/s }
            rules.include { inbound = /d, limit = 1/s }
            """);
    assertThat(rules.rules)
        .extracting(rule -> rule.name)
        .containsExactly("007", "api.v1", "b", "include");
    assertThat(rules.rules)
        .extracting(rules::getEffectiveMode)
        .containsExactly(
            EnforcementMode.OBSERVE,
            EnforcementMode.OBSERVE,
            EnforcementMode.OFF,
            EnforcementMode.OBSERVE);
    assertThat(rules.trustedProxies).hasToString("[10.0.0.1]");
    assertThat(rules.exempt.patterns).hasToString("[/health]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFF# saved on Windows\r\nrules {\r\n\tr {\r\n\t\tinbound = /a\r\n\t\tlimit = 5/s\r\n\t}\r\n}",
        "// JSON\n{\"rules\": {\"r\": {\"inbound\": [\"/a\"], \"limit\": {\"rate\": \"5/s\"}}}} # end",
        "rules\n{\n r\n {\n inbound : \"\"\"/a\"\"\" # why\n limit =\n [5/s,\n],\n }\n}",
        "rules.r.inbound\u00a0=\u00a0/a\nrules.r.limit = 5\u00a0/\u00a0s",
      })
  void equivalentSyntaxGivesSameRules(String text) throws InvalidRulesException {
    String expected =
        RuleFormatter.format(directory.read("rules { r { inbound = /a, limit = 5/s } }"));
    assertThat(RuleFormatter.format(directory.read(text))).isEqualTo(expected);
  }

  @Test
  void acceptsEmptyRulesBlock() throws InvalidRulesException {
    assertThat(directory.read("rules {}").rules).isEmpty();
  }
}
