package dev.weir.config;

import static dev.weir.config.RulesDirectory.toSingleRuleFile;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.rule.RuleSet;
import dev.weir.rule.format.RuleFormatter;
import org.junit.jupiter.api.Test;

/** {@link RulesDirectory} checks the round trip of every file that it reads. */
class RuleFormatterTest extends AbstractRulesFileTest {
  @Test
  void outputIncludesDefaults() throws InvalidRulesException {
    assertThat(
            RuleFormatter.format(
                directory.readRule("limit { wait = 1000ms, rate = 5/60s }, inbound = /a")))
        .isEqualTo(
            """
            r {
              inbound = ["/a"]
              mode = enforce
              limit {
                rate = 5/min
                burst = 5
                algorithm = token-bucket
                cost = 1
                count = calls
                wait = 1s
                max-waiting = 50
                per = none
              }
            }\
            """);
  }

  @Test
  void everySettingAffectsOutput() throws InvalidRulesException {
    String base =
        """
        inbound = /a, except = /b, mode = enforce, when.header.Token = c, unless.ip = 1.1.1.1
        limit { rate = 5/s, burst = 6, cost = 1, count = calls, warm-up = 1s, headers = false, wait = 2s
          max-waiting = 3, per = query.key, max-keys = 20, tiers.t { keys = k, rate = 7/s, burst = 8 } }
        concurrency { max = 4, per = path, tiers.u { keys = /c, max = 9 } }
        breaker { failure-rate = 10%, min-calls = 11, window = 3s, consecutive-failures = 12
          slow-call = 4s, slow-rate = 20%, open-for = 5s, max-open-for = 60s, probes = 13, force = none }
        failure { statuses = 500, exceptions = a.B, headers.E = e, ignore = [404, a.C] }\
        """;
    String edits =
        "/a>/x /b>/x enforce>observe Token_=_c>Token_=_d 1.1.1.1>1.1.1.2 5/s>5/min _6,>_7, cost_=_1>cost_=_2"
            + " _calls>_failures _1s>_2s false>true wait_=_2s>wait_=_3s _3,>_4, query.key>query.Key _20,>_21,"
            + " _k,>_K, 7/s>8/s _8_>_9_ _4,>_5, /c>/d _9_>_8_ 10%>10.01% _11>_12 _3s>_4s _12>_off _4s>_5s"
            + " 20%>21% _5s>_6s 60s>61s _13>_14 none>open 500>5xx a.B>a.D _e,>_f, 404>405 a.C>a.D";
    String text = RuleFormatter.format(directory.readRule(base));
    for (String edit : edits.split(" ", -1)) {
      String[] oldAndNew = edit.replace('_', ' ').split(">", -1);
      assertThat(RuleFormatter.format(directory.readRule(base.replace(oldAndNew[0], oldAndNew[1]))))
          .as(edit)
          .isNotEqualTo(text);
    }
  }

  @Test
  void defaultConsecutiveFailuresDiffersFromExplicitValue() throws InvalidRulesException {
    assertThat(RuleFormatter.format(directory.readRule("outbound = a, breaker = on")))
        .isNotEqualTo(
            RuleFormatter.format(
                directory.readRule("outbound = a, breaker.consecutive-failures = 10")));
  }

  @Test
  void masksCredentialsButNotPresenceTests() throws InvalidRulesException {
    RuleSet rules =
        directory.read(
            toSingleRuleFile(
                """
                inbound = /a, failure.headers.Set-Cookie = hunter2, breaker = on
                when { header.Authorization = hunter2, cookie.id = hunter2, query.apiKey = hunter2 }
                unless { header.X-Tier = hunter2, header.X-Token = "*" }
                concurrency { max = 1, per = header.X-Api-Key, tiers.a { keys = hunter2, max = 2 } }\
                """));
    assertThat(RuleFormatter.formatMasked(rules))
        .doesNotContain("hunter2")
        .contains("x-tier = [\"(masked)\"]", "x-token = [\"*\"]");
    assertThat(RuleFormatter.format(rules)).contains("hunter2").doesNotContain("masked");
  }
}
