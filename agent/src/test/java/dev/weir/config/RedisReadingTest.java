package dev.weir.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.rule.RuleSet;
import dev.weir.rule.format.RuleFormatter;
import dev.weir.rule.settings.RedisSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisReadingTest extends AbstractRulesFileTest {
  private static String toRulesFile(String settings) {
    return "rules {}\nredis { " + settings + " }";
  }

  @Test
  void usesRedisOnlyIfConfiguredOrLimitIsShared() throws InvalidRulesException {
    String rule = "inbound = \"/a\", limit { rate = 5/s, shared = %s }";
    assertThat(
            directory
                .read(RulesDirectory.toSingleRuleFile(rule.formatted(false)))
                .getEffectiveRedis())
        .isNull();
    assertThat(directory.read(toRulesFile("")).getEffectiveRedis()).isNotNull();
    RuleSet shared = directory.read(RulesDirectory.toSingleRuleFile(rule.formatted(true)));
    assertThat(RuleFormatter.formatMasked(shared))
        .containsSubsequence(
            "url = \"redis://127.0.0.1:6379\"",
            "namespace = \"weir\"",
            "timeout = 50ms",
            "on-failure = local",
            "instances = 1",
            "shared = true");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://cache                          | redis://cache:6379
          REDISS://cache:7000/2                  | rediss://cache:7000/2
          redis://[::1]/                         | redis://[::1]:6379
          redis://me:a@b/c@cache                 | redis://cache:6379
          redis-cluster://a,b:7001               | redis-cluster://a:6379,b:7001
          rediss-sentinel://:secret@a,b:1/shop/3 | rediss-sentinel://a:26379,b:1/shop/3
          """)
  void readsEachFormOfUrl(String url, String expected) throws InvalidRulesException {
    RedisSpec redis = directory.read(toRulesFile("url = \"" + url + "\"")).redis;
    assertThat(redis.address.url).hasToString(expected);
  }

  @Test
  void maskedOutputOmitsEveryPassword() throws InvalidRulesException {
    directory.write("client.p12", "");
    RuleSet rules =
        directory.read(
            toRulesFile(
                """
                url = "rediss-sentinel://weir:hunter1@a/shop", sentinel-password = hunter2
                key-store = client.p12, key-store-password = hunter3
                """));
    assertThat(RuleFormatter.format(rules)).contains("hunter1", "hunter2", "hunter3");
    assertThat(RuleFormatter.formatMasked(rules))
        .contains("user = \"weir\"")
        .doesNotContain("hunter");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          url = "http://:hunter2@cache"                  | url               | is not a Redis URL
          url = "redis://cache?password=hunter2"         | url               | no ? part
          url = "redis://hunter2@cache"                  | url               | write :password@
          url = "redis://:hunter2%@cache"                | url               | stray %
          url = "redis://:hunter2@cache:99999"           | url               | bad host or port
          url = "redis://:hunter2@a,b"                   | url               | several hosts
          url = "redis://cache/hunter2"                  | url               | bad database
          url = "redis-cluster://a/1"                    | url               | a Cluster has one
          url = "redis-sentinel://a"                     | url               | names no master
          url = "redis://:hunter2@a", password = hunter2 | password          | keep one of them
          user = weir                                    | user              | without a password
          sentinel-password = hunter2                    | sentinel-password | redis-sentinel://
          ca-file = rules.conf                           | ca-file           | without TLS
          url = "rediss://a", ca-file = none.pem         | ca-file           | check the path
          namespace = "{shop}"                           | namespace         | letters, digits
          timeout = 2min                                 | timeout           | from 1ms to 1min
          on-failure = rejekt                            | on-failure        | reject
          on-failure = allow, instances = 3              | instances         | on-failure = local
          """)
  void errorMessageHasHintAndOmitsPassword(String settings, String name, String expectedHint) {
    assertThat(directory.readSingleError(toRulesFile(settings)))
        .startsWith("rules.conf:2: redis." + name + ": ")
        .contains(expectedHint)
        .doesNotContain("hunter2");
  }
}
