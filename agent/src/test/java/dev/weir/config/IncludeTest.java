package dev.weir.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.guard.bulkhead.ConcurrencySpec;
import dev.weir.guard.ratelimit.RateLimitSpec;
import dev.weir.rule.RuleSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IncludeTest extends AbstractRulesFileTest {
  @ParameterizedTest
  @ValueSource(strings = {"\"d/a.conf\"", "file(\"d/a.conf\")", "required(file(\"d/a.conf\"))"})
  void includesAreRelativeToTheIncludingFile(String name) throws InvalidRulesException {
    directory.write("d/a.conf", "a { inbound = /a, limit = ${rate} }\ninclude \"b.conf\"");
    directory.write("d/b.conf", "b { inbound = /b, limit = ${RATE} }");
    directory.environment.put("RATE", "2/s");
    assertThat(directory.read("rate = 1/s\nrules { include " + name + " }").rules)
        .extracting(rule ->
            rule.name + " " + rule.listGuards(RateLimitSpec.class).get(0).quotas.get(0).rate)
        .containsExactly("a 1/s", "b 2/s");
  }

  @Test
  void includingFileOverridesIncludedFile() throws InvalidRulesException {
    directory.write("base.conf", "rules { a { inbound = /a, concurrency = 1 }, b.inbound = /b }");
    RuleSet rules = directory.read("include \"base.conf\"\nrules { a.concurrency = 2, b = null }");
    assertThat(rules.rules)
        .flatExtracting(rule -> rule.listGuards(ConcurrencySpec.class).getFirst().maxCallsByTier)
        .containsExactly(2);
  }

  @Test
  void errorsNameTheFileThatContainsThem() {
    directory.write("a.conf", "\n\n\n\nrules.a { inbound = /a, limit = 5 }");
    assertThat(directory.readErrors("mode = x\ninclude \"a.conf\"\nexempt = y"))
        .map(line -> line.substring(0, line.indexOf(' ')))
        .containsExactly("rules.conf:1:", "a.conf:5:", "rules.conf:3:");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "gone.conf"                  | rules.conf:2: the included file gone.conf does not exist
          "empty.conf"                 | rules.conf:2: the included file empty.conf is empty; write {}
          "d"                          | rules.conf:2: the included file d is not a regular file
          "d/back.conf"                | d/back.conf:1: the included file d/../rules.conf includes itself
          "file:///rules.conf"         | rules.conf:2: only a file can be included
          url("file:///rules.conf")    | rules.conf:2: only a file can be included
          classpath("reference.conf")  | rules.conf:2: only a file can be included
          other.conf                   | rules.conf:2: only a file can be included
          """)
  void rejectsInvalidInclude(String name, String expectedPrefix) {
    directory.write("empty.conf", "# nothing\n");
    directory.write("d/back.conf", "include \"../rules.conf\"");
    assertThat(directory.readSingleError("rules {}\ninclude " + name)).startsWith(expectedPrefix);
  }
}
