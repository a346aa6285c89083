package dev.weir.config.hocon;

import static dev.weir.config.RulesDirectory.toSingleRuleFile;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.config.AbstractRulesFileTest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValidationErrorsTest extends AbstractRulesFileTest {
  private void assertError(String settings, String settingPath, String expectedMessage) {
    assertThat(directory.readSingleError(toSingleRuleFile(settings)))
        .startsWith("rules.conf:3: rules.r." + settingPath + ": ")
        .contains(expectedMessage);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          limit = 100                                            | limit             | such as 100/s
          limit = 10k/s                                          | limit             | is not a rate
          limit = -1/s                                           | limit             | is not a rate
          limit = 1/week                                         | limit             | /day
          limit = 5/10                                           | limit             | a number and a unit
          limit = 5/0s                                           | limit             | from 1ms
          limit = "1,000/s"                                      | limit             | is ambiguous
          limit = 1.000/s                                        | limit             | is ambiguous
          limit = 1 000/s                                        | limit             | is ambiguous
          limit = 1000000001/s                                   | limit             | at most 1000000000
          limit = 0.0001/day                                     | limit             | 3660 days
          limit = 99999999999999999999/s                         | limit             | too many digits
          limit = unlimited                                      | limit             | is not a rate
          limit = []                                             | limit             | the list is empty
          limit { burst = 5 }                                    | limit             | has no rate
          limit { rat = 5/s }                                    | limit.rat         | did you mean rate?
          limit { rate = 5/s, colour = red }                     | limit.colour      | use one of rate, algorithm
          limit { rate = [5/s] }                                 | limit.rate        | a single value
          limit { rate = 5/s, Rate = 6/s }                       | limit.Rate        | written twice
          limit { rate = 5/s, algorithm = sliding }              | limit.algorithm   | did you mean sliding-window?
          limit { rate = 5/s, burst = 0 }                        | limit.burst       | from 1 to
          limit { rate = 5/s, burst = 1.5 }                      | limit.burst       | whole number
          limit { rate = 1/day, burst = 4000 }                   | limit.burst       | to refill
          limit { rate = 5/s, cost = 6 }                         | limit.cost        | no call could pass
          limit { rate = 5/s, wait = 500 }                       | limit.wait        | a number and a unit
          limit { rate = 5/s, wait = 4000 days }                 | limit.wait        | 3660 days
          limit { rate = 5/s, headers = maybe }                  | limit.headers     | true or false
          limit { rate = 5/s, max-waiting = 5 }                  | limit.max-waiting | without wait
          limit { rate = 5/s, max-keys = 99 }                    | limit.max-keys    | without per
          limit { rate = 5/s, per = ip, max-keys = 15 }          | limit.max-keys    | from 16 to 10000000
          limit { rate = 5/s, per = headers.X }                  | limit.per         | did you mean header.NAME?
          limit { rate = 5/s, per = header }                     | limit.per         | did you mean header.NAME?
          limit { rate = 5/s, per = [ip, IP] }                   | limit.per         | twice
          limit { rate = 5/s, per = arg.0 }                      | limit.per         | only method rules
          limit { rate = 5/s, per = path.id }                    | limit.per         | has no {id}
          limit { rate = 5/s, shared = some }                    | limit.shared      | true or false
          limit { rate = 5/s, algorithm = leaky-bucket, burst = 2 }    | limit.burst   | does nothing with leaky-bucket
          limit { rate = 5/s, algorithm = fixed-window, warm-up = 1s } | limit.warm-up | does nothing with fixed-window
          concurrency { max = auto, per = path }                 | concurrency.per   | a second rule
          concurrency { max = auto, max-keys = 100 }             | concurrency.max-keys | cannot be combined with max = auto
          concurrency { max = auto, floor = 0 }                  | concurrency.floor | from 1 to
          concurrency { max = auto, floor = 9, ceiling = 8 }     | concurrency.ceiling | below the floor of 9
          concurrency { max = auto, shed-last = checkout }       | concurrency.shed-last | /
          concurrency { max = 1, shed-first = /b }               | concurrency.shed-first | without max = auto
          concurrency { max = 1, per = path, tiers.a { keys = a, max = auto } } | concurrency.tiers.a.max | a number for a tier
          concurrency = -1                                       | concurrency       | from 0 to
          concurrency { max = 1, floor = 1 }                     | concurrency.floor | without max = auto
          concurrency { wait = 1s }                              | concurrency       | has no max
          breaker = 5                                            | breaker           | write on, off
          breaker.failure-rate = 0.5                             | breaker.failure-rate | as in 50%
          breaker.failure-rate = 101%                            | breaker.failure-rate | to 100%
          breaker.slow-rate = 5%                                 | breaker.slow-rate | without slow-call
          breaker.probes = 0                                     | breaker.probes    | from 1 to
          breaker { open-for = 5s, max-open-for = 1s }           | breaker.max-open-for | less than open-for
          breaker = on, failure.statuses = 600                   | failure.statuses  | or 5xx
          breaker = on, failure.statuses = 504-500               | failure.statuses  | or 5xx
          breaker = on, failure.exceptions = IOException         | failure.exceptions | in full
          breaker = on, failure = 503                            | failure           | must be a block
          limit = 1/s, failure.statuses = 401                    | failure           | count = failures
          limit = 1/s, mode = on                                 | mode              | off, observe, enforce
          limit = 1/s, except = []                               | except            | the list is empty
          limit = 1/s, except = health                           | except            | starts with /
          limit = 1/s, sql = x                                   | sql               | does nothing on inbound
          limit = 1/s, on = connect                              | on                | does nothing on inbound
          limit = 1/s, method = POST                             | method            | goes in the pattern
          limit = 1/s, outbound = a                              | outbound          | second target
          limit = 1/s, when {}                                   | when              | has no condition
          limit = 1/s, unless = internal                         | unless            | has no condition
          limit = 1/s, when.inbound = /b                         | when.inbound      | does nothing on inbound
          limit = 1/s, when.host = a                             | when.host         | use one of ip, inbound
          limit = 1/s, when.header.A = null                      | when.header.A     | is null
          limit = 1/s, when { header.A = 1, header.a = 2 }       | when.header.a     | written twice
          limit = 1/s, when.ip = 10.0.0.0/33                     | when.ip           | not an address or network
          """)
  void errorHasSettingPathAndHint(String settings, String settingPath, String expectedMessage) {
    assertError("inbound = /a, " + settings, settingPath, expectedMessage);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          inbond = /a, limit = 1/s                                 | inbond           | did you mean inbound?
          inbound = [], limit = 1/s                                | inbound          | the list is empty
          inbound = "GTE /a", limit = 1/s                          | inbound          | not an HTTP method
          outbound = ".", limit = 1/s                              | outbound         | starts with a host
          outbound = a, limit { rate = 1/s, headers = true }       | limit.headers    | does nothing on outbound
          jdbc = "*", on = connect, sql = x, limit = 1/s           | sql              | with on = connect
          jdbc = "*", breaker = on, failure.statuses = 500         | failure.statuses | does nothing on jdbc
          jdbc = "*", breaker.per = path.id                        | breaker.per      | inbound or outbound
          method = a.B.c, breaker = on, failure.headers.A = b      | failure.headers  | does nothing on method
          method = a.B.c, breaker = on, failure.ignore = 404       | failure.ignore   | does nothing on method
          method = a.B.c, breaker.per = arg.first                  | breaker.per      | arg.0 for the first
          inbound = ["/{a}", "/**/{a}/**"], breaker.per = path.a   | breaker.per      | not between two **
          """)
  void validatesSettingsAgainstTargetType(
      String settings, String settingPath, String expectedMessage) {
    assertError(settings, settingPath, expectedMessage);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tiers.a { keys = x, rate = 2/s }                                   | tiers         | without per
          per = [ip, path], tiers.a { keys = x, rate = 2/s }                 | tiers         | a single key
          per = path, tiers.a.rate = 2/s                                     | tiers.a       | has no keys
          per = path, tiers.a.keys = x                                       | tiers.a       | has no rate
          per = path, tiers.a { keys = [], rate = 2/s }                      | tiers.a.keys  | the list is empty
          per = path, tiers.a { keys = x, rate = unlimited, burst = 1 }      | tiers.a.burst | does nothing
          per = path, cost = 3, tiers.a { keys = x, rate = 2/s }             | cost          | 2/s allows
          per = ip, tiers.a { keys = 10.0.0.0/8, rate = 2/s }                | tiers.a.keys  | when { ip
          per = ip, tiers.a { keys = office, rate = 2/s }                    | tiers.a.keys  | not an address
          per = ip, tiers { a { keys = "1::1", rate = 2/s }, b { keys = "1::2", rate = 3/s } } | tiers.b.keys | also in tier
          """)
  void validatesTiers(String settings, String settingPath, String expectedMessage) {
    assertError(
        "inbound = /a, limit { rate = 5/s, " + settings + " }",
        "limit." + settingPath,
        expectedMessage);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          mode = off                                              | there is no rules block
          rule {}                                                 | rule: is not a setting here; did you mean rules?
          rules = []                                              | rules: must be a block
          rules {}, admin.port = 99999                            | admin.port:
          rules {}, a { inbound = /a }                            | a: is a rule outside rules
          rules.a = 5/s                                           | rules.a: is not a rule
          rules.a.limit = 5/s                                     | rules.a: has no target
          rules.a { inbound = /a, breaker = off }                 | rules.a: has no guard
          rules { api.v1 { inbound = /a, limit = 1/s } }          | rules.api.v1: is a rule inside a rule; put a name with dots in quotes
          rules { "" { inbound = /a, limit = 1/s } }              | rules: a rule's name
          rules.a { inbound = /a, breaker.per = ip }              | rules.a.breaker.per: ip needs a top-level trusted-proxies
          rules.a { jdbc = "*", breaker = on, unless.ip = "::1" } | rules.a.unless.ip: ip needs a top-level trusted-proxies
          """)
  void validatesFileStructure(String text, String expectedPrefix) {
    assertThat(directory.readSingleError(text)).startsWith("rules.conf:1: " + expectedPrefix);
  }

  @Test
  void listsAllErrorsInFileOrder() {
    assertThat(
            directory.readErrors(
                """
                rules {
                  z { jdbc = "*", sql = \"""select
                      1\""", limit = 5 }
                  a {
                    concurrency = x
                    inbound = [
                      /a
                      b
                    ]
                    mode = off
                    mode = observe
                  }
                }
                mode = loud
                """))
        .map(line -> line.substring(0, line.indexOf(": ", line.indexOf(' '))))
        .containsExactly(
            "rules.conf:3: rules.z.limit",
            "rules.conf:5: rules.a.concurrency",
            "rules.conf:8: rules.a.inbound",
            "rules.conf:11: rules.a.mode",
            "rules.conf:14: mode");
  }

  @Test
  void listsAtMostFiftyErrors() {
    List<String> errors =
        directory.readErrors(
            concatGenerated(60, i -> "rules.r" + i + " { inbound = /a, limit = 5 }\n"));
    assertThat(errors).hasSize(51).endsWith("and 10 more errors");
    assertThat(errors.get(49)).startsWith("rules.conf:50: rules.r49.limit");
  }

  @Test
  void abbreviatesAndEscapesQuotedValue() {
    String error =
        directory.readSingleError(
            toSingleRuleFile("inbound = /a, limit = \"a\\nb\\u001b" + "x".repeat(1500) + "\""));
    assertThat(error).contains("b\\u001bx").endsWith("5/10s").hasSizeLessThan(250);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc = \"jdbc:mysql://db/a?password=hunter2\"",
        "jdbc = \"jdbc:mysql://me:hunter2?@db/a\"",
        "jdbc = \"jdbc:teradata://db/user=me,password=hunter2\"",
        "jdbc = ${SECRET}",
        "outbound = \"https://me:hunter2@a.example\"",
        "inbound = \"/a?token=hunter2\"",
        "inbound = /a, when.header.A = hunter2!",
        "inbound = /a, when.header.A = hunter2:x",
        "inbound = /a, when.header.A = \"hunter2\\x\"",
        "inbound = /a, when.header.A = \"hunter2",
        "inbound = /a, when.header.A = [x] ${SECRET}",
        "inbound = /a, when { cookie.A = x, hunter2 }",
        "inbound = /a, when = ${SECRET}",
        "inbound = /a, when.header = hunter2",
        "inbound = /a, limit { rate = 1/s, per = \"header.A: hunter2\" }",
        "inbound = /a, limit { rate = 1/s, per = ip, tiers.a { keys = ${SECRET}, rate = 1/s } }",
        "inbound = /a, limit { rate = 1/s, per = path, tiers { hunter2 = 5/s } }",
        "inbound = /a, limit { rate = 1/s, per = path, tiers.a { keys = hunter2, rate = 1/s }, tiers.b { keys = hunter2, rate = 1/s } }",
      })
  void errorMessageOmitsSecret(String settings) {
    directory.environment.put("SECRET", "hunter2");
    assertThat(directory.readSingleError(toSingleRuleFile("concurrency = 1, " + settings)))
        .startsWith("rules.conf:3: ")
        .doesNotContain("hunter2");
  }
}
