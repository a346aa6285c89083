package dev.weir.config;

import static dev.weir.config.RulesDirectory.toSingleRuleFile;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.guard.bulkhead.ConcurrencySpec;
import dev.weir.guard.ratelimit.Quota;
import dev.weir.guard.ratelimit.RateLimitSpec;
import dev.weir.rule.Rate;
import dev.weir.rule.RuleSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SubstitutionTest extends AbstractRulesFileTest {
  @ParameterizedTest
  @CsvSource(
      value = {"7, 7", "'', 1", "unset, 1"},
      nullValues = "unset")
  void environmentVariableOverridesDefault(String variable, int max) throws InvalidRulesException {
    directory.environment.put("MAX", variable);
    assertThat(
            directory
                .readRule("inbound = /a, concurrency = 1, concurrency = ${?MAX}")
                .listGuards(ConcurrencySpec.class)
                .getFirst()
                .maxCallsByTier)
        .containsExactly(max);
  }

  @Test
  void concatenatesListsAndOmitsUnsetItems() throws InvalidRulesException {
    directory.environment.put("B", "b");
    String settings =
        "limit = 1/s, inbound = [/a, ${?X}] ${?MORE}, inbound += /${B}, inbound = ${rules.r.inbound} [/c]";
    assertThat(directory.readRule(settings).selector.patterns).hasToString("[/a, /b, /c]");
  }

  @Test
  void acceptsDefinitionOnlyIfReferenced() throws InvalidRulesException {
    String definition = "usual { rate = 5/s, burst = 7 }\n";
    RuleSet rules =
        directory.read(
            definition + toSingleRuleFile("inbound = /a, limit = ${usual} { burst = 9 }"));
    assertThat(rules.rules.get(0).listGuards(RateLimitSpec.class).get(0).quotas)
        .containsExactly(new Quota(new Rate(5, 1_000_000_000), 9));
    assertThat(directory.readSingleError(definition + "rules {}"))
        .startsWith("rules.conf:1: usual: is not a setting");
  }

  @Test
  void errorInDefinitionHasDefinitionLine() {
    assertThat(
            directory.readSingleError(
                "usual.rate = 5\n" + toSingleRuleFile("inbound = /a, limit = ${usual}")))
        .startsWith("rules.conf:1: rules.r.limit.rate: ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          inbound = ${?X}                                         | inbound         | ${?X} is unset
          inbound = [${?X}]                                       | inbound         | the list is empty
          inbound = "/a/"${?X}"/**"                               | inbound         | ${?X} is unset
          inbound = [/b, "/a/"${?X}"/**"]                         | inbound         | ${?X} is unset
          inbound = /a, except = ${?X}                            | except          | ${?X} is unset
          inbound = /a, except = [${?X}]                          | except          | the list is empty
          inbound = /a, when = ${?X}                              | when            | ${?X} is unset
          inbound = /a, when { header.A = a, header.B = ${?X} }   | when.header.B   | ${?X} is unset
          inbound = /a, unless.header.A = "Bearer "${?X}"*"       | unless.header.A | ${?X} is unset
          inbound = /a, unless.ip = [${?X}]                       | unless.ip       | the list is empty
          jdbc = "*", sql = ${?X}                                 | sql             | ${?X} is unset
          inbound = /a, concurrency = ${X}                        | concurrency     | ${X} is unset
          inbound = /a, concurrency = ${java.version}             | concurrency     | ${java.version} is unset
          """)
  void rejectsUnsetVariableThatWouldWidenRule(
      String settings, String settingPath, String expectedPrefix) {
    assertThat(directory.readSingleError(toSingleRuleFile("limit = 1/s, " + settings)))
        .startsWith("rules.conf:3: rules.r." + settingPath + ": " + expectedPrefix);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "base.when { query.a = 1, query.b = ${?X} }",
        "x = ${?X}, base.when { query.a = 1, query.b = ${?x} }",
        "x = \"/a/\"${?X}, base.except = [${x}]"
      })
  void rejectsUnsetVariableInReferencedDefinition(String definitions) {
    assertThat(
            directory.readSingleError(
                definitions + "\nrules.r = ${base} { inbound = /a, limit = 1/s }"))
        .contains("is unset or empty");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a = ${b}, b = ${a}                     | is circular
          a { b = ${a} }                         | is circular
          a = x, a = ${a}${a}                    | refers to itself twice
          a = [x], mode = ${a} y                 | concatenates values of different types
          a.b = 1, c = ${a}, mode = ${c.d}       | rules.conf:1: mode: a substitution cannot be resolved
          a {}, c = ${a} { d = 1, d = ${?D} }    | rules.conf:1: c: a block joined to a substitution
          """)
  void rejectsUnresolvableSubstitution(String text, String expectedMessage) {
    assertThat(directory.readSingleError("rules {}, " + text)).contains(expectedMessage);
  }
}
