package dev.weir.config.hocon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.weir.config.AbstractRulesFileTest;
import dev.weir.guard.bulkhead.ConcurrencySpec;
import dev.weir.guard.ratelimit.RateLimitSpec;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ParserLimitsTest extends AbstractRulesFileTest {
  private static final String RULE_TEMPLATE =
      " { inbound = \"/api/%d/**\", limit = ${usual}, limit { burst = 5, burst = ${?BURST} }, concurrency = ${rules.r0.breaker.probes}, breaker.probes = 2 }\n";

  @ParameterizedTest
  @CsvSource({"'rules {', '', '}'", "'', rules., ''"})
  void acceptsTenThousandRules(String open, String prefix, String close)
      throws InvalidRulesException {
    directory.environment.put("BURST", "7");
    String rules =
        concatGenerated(ParserLimits.MAX_RULES, i -> prefix + "r" + i + RULE_TEMPLATE.formatted(i));
    assertThat(directory.read("usual.rate = 1/s\n" + open + rules + close).rules)
        .hasSize(ParserLimits.MAX_RULES)
        .allMatch(rule -> rule.listGuards(RateLimitSpec.class).get(0).quotas.get(0).burst == 7)
        .allMatch(
            rule -> rule.listGuards(ConcurrencySpec.class).getFirst().maxCallsByTier.get(0) == 2);
  }

  @Test
  void limitsAssignmentsPerSetting() throws InvalidRulesException {
    String additions =
        concatGenerated(ParserLimits.MAX_ASSIGNMENTS_PER_SETTING, i -> "exempt += /" + i + "\n");
    assertThat(directory.read(additions + "rules {}").exempt.patterns)
        .hasSize(ParserLimits.MAX_ASSIGNMENTS_PER_SETTING);
    assertThat(directory.readSingleError(additions + "exempt += /x"))
        .contains("more than 50 times");
  }

  @Test
  void reportsCorrectLineAcrossChunks() {
    String rules = concatGenerated(250, i -> "rules.r" + i + " { inbound = /a, limit = 1/s }\n");
    assertThat(directory.readSingleError(rules + "exempt = [{ a += b }]"))
        .startsWith("rules.conf:251: ");
  }

  @Test
  void chunkedRulesBlockKeepsLineNumbersAndAdjacentSettings() throws InvalidRulesException {
    String rules = concatGenerated(250, i -> "r" + i + " { inbound = /a, limit = 1/s },\n");
    String file =
        "more.last { inbound = /b, limit = 1/s }\nRules = {\n" + rules + "%s} ${more}\nexempt = /c";

    assertThat(directory.read(file.formatted("")).rules).hasSize(251);
    assertThat(directory.readSingleError(file.formatted("x.inbound = [{ a += b }]")))
        .startsWith("rules.conf:253: ");
  }

  static Stream<Arguments> rejectsFileThatExceedsLimit() {
    return Stream.of(
        arguments("larger than 8 MB", " ".repeat(ParserLimits.MAX_BYTES + 1)),
        arguments("500000 lines", "rules {}" + "\n".repeat(ParserLimits.MAX_LINES)),
        arguments(
            "10000 rules",
            concatGenerated(ParserLimits.MAX_RULES + 1, i -> "rules.r" + i + ".mode = off\n")),
        arguments("1000 settings in one block", concatGenerated(1001, i -> "a.b" + i + " = 1\n")),
        arguments(
            "400000 settings and list items", "a = [" + "1,".repeat(ParserLimits.MAX_VALUES) + "]"),
        arguments("200 parts", "a = " + "x ".repeat(100_000)),
        arguments("2000 characters", "a = " + "true".repeat(100_000)),
        arguments("2000 characters", "a ".repeat(100_000) + "= 1"),
        arguments("2000 characters", "rules {}, exempt = \"/" + "a".repeat(2000) + "\""),
        arguments("20 deep", "a {".repeat(100_000)),
        arguments("20 deep", "a = " + "[".repeat(100_000)),
        arguments("20 deep", "a.".repeat(500) + "a = 1"),
        arguments("20 deep", "a = ${" + "a.".repeat(500) + "a}"),
        arguments("50000 substitutions", "a = [" + "${?X},".repeat(50_001) + "]"),
        arguments("10000 items", "a = [" + "1,".repeat(10_000) + "${?X}]"),
        arguments(
            "maximum depth of 10",
            "a0 = x\n" + concatGenerated(900, i -> "a" + (i + 1) + " = ${a" + i + "}\n")),
        arguments(
            "32 MB",
            "a0 = x\n"
                + concatGenerated(
                    9, i -> "a" + (i + 1) + " = " + ("${a" + i + "}").repeat(50) + "\n")),
        arguments(
            "32 MB",
            "a0 = []\n"
                + concatGenerated(
                    9, i -> "a" + (i + 1) + " = [" + ("${a" + i + "},").repeat(50) + "]\n")));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource
  void rejectsFileThatExceedsLimit(String expectedMessage, String text) {
    assertThat(directory.readSingleError(text)).contains(expectedMessage);
  }

  @Test
  void includesCountTowardsSizeLimit() {
    directory.write("a.conf", "{}" + " ".repeat(ParserLimits.MAX_BYTES / 2));
    assertThat(directory.readSingleError("include \"a.conf\"\n".repeat(2)))
        .startsWith("rules.conf:2: ")
        .contains("8 MB");
  }

  @Test
  void limitsIncludeCountAndDepth() {
    for (int i = 0; i < 20; i++) {
      directory.write(i + ".conf", i == 19 ? "{}" : "include \"" + (i + 1) + ".conf\"");
    }
    assertThat(directory.readSingleError("include \"0.conf\"")).contains("10 levels of includes");
    assertThat(directory.readSingleError("include \"19.conf\"\n".repeat(257)))
        .contains("256 includes");
  }
}
