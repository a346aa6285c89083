package dev.weir.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.guard.bulkhead.ConcurrencySpec;
import dev.weir.guard.circuitbreaker.CircuitBreakerSpec;
import dev.weir.guard.ratelimit.Quota;
import dev.weir.guard.ratelimit.RateLimitSpec;
import dev.weir.guard.ratelimit.RateLimitSpec.Algorithm;
import dev.weir.rule.FailureSpec;
import dev.weir.rule.PartitionSpec;
import dev.weir.rule.QueueSpec;
import dev.weir.rule.Rate;
import dev.weir.rule.Rule;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GuardReadingTest extends AbstractRulesFileTest {
  private static final long SECOND_NANOS = 1_000_000_000L;

  private RateLimitSpec readLimit(String target, String settings) throws InvalidRulesException {
    return directory
        .readRule(target + "\nlimit { " + settings + " }")
        .listGuards(RateLimitSpec.class)
        .get(0);
  }

  @ParameterizedTest
  @CsvSource({
    "100/s, 100, 1000",
    "100 / S, 100, 1000",
    "100 per second, 100, 1000",
    "6000/min, 6000, 60000",
    "5/m, 5, 60000",
    "5/10s, 5, 10000",
    "5 / 1.5 Hours, 5, 5400000",
    "1000/day, 1000, 86400000",
    "0.5/s, 1, 2000",
    ".25/s, 1, 4000",
    "2.5/s, 5, 2000",
    "0.125/s, 1, 8000",
    "10.0/s, 10, 1000",
    "010/100ms, 10, 100",
    "0/s, 0, 1000",
    "1000000000/ms, 1000000000, 1",
  })
  void readsRates(String source, long permits, long periodMillis) throws InvalidRulesException {
    assertThat(
            directory
                .readRule("inbound = /a, limit = " + source)
                .listGuards(RateLimitSpec.class)
                .get(0)
                .quotas)
        .containsExactly(new Quota(new Rate(permits, periodMillis * 1_000_000), permits));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          inbound = /a   | rate = 10/s                            | TOKEN_BUCKET   | 10
          inbound = /a   | rate = 10/s, burst = 3                 | TOKEN_BUCKET   | 3
          inbound = /a   | rate = 0/s, burst = 3                  | TOKEN_BUCKET   | 0
          inbound = /a   | rate = 10/s, algorithm = Leaky Bucket  | LEAKY_BUCKET   | 10
          inbound = /a   | RATE = 10/s, Algorithm = FIXED_WINDOW  | FIXED_WINDOW   | 10
          outbound = a   | rate = 10/s                            | SLIDING_WINDOW | 10
          outbound = a   | rate = 10/s, burst = 20                | TOKEN_BUCKET   | 20
          method = a.B.c | rate = 10/s, algorithm = slidingWindow | SLIDING_WINDOW | 10
          """)
  void choosesAlgorithmAndBurst(String target, String settings, Algorithm algorithm, long burst)
      throws InvalidRulesException {
    RateLimitSpec limit = readLimit(target, settings);
    assertThat(limit.algorithm).isEqualTo(algorithm);
    assertThat(limit.quotas.get(0).burst).isEqualTo(burst);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          inbound = /a | wait = 0                            | 0                   | 0
          inbound = /a | wait = 1.5ms                        | 1500000             | 50
          inbound = /a | wait = 2 seconds, maxWaiting = 7    | 2000000000          | 7
          inbound = /a | wait = 1s, max_waiting = unlimited  | 1000000000          | 2147483647
          outbound = a | wait = Forever                      | 9223372036854775807 | 2147483647
          """)
  void readsQueueSettings(String target, String settings, long waitNanos, int maxWaiting)
      throws InvalidRulesException {
    Rule rule =
        directory.readRule(
            target
                + "\nlimit { rate = 1/s, %1$s }\nconcurrency { max = 1, %1$s }"
                    .formatted(settings));
    assertThat(
            List.of(
                rule.listGuards(RateLimitSpec.class).get(0).queue,
                rule.listGuards(ConcurrencySpec.class).getFirst().queue))
        .usingRecursiveFieldByFieldElementComparator()
        .containsOnly(new QueueSpec(waitNanos, maxWaiting));
  }

  @Test
  void readsRemainingLimitSettings() throws InvalidRulesException {
    RateLimitSpec limit =
        readLimit(
            "inbound = \"/a/{id}\"",
            """
            rate = 9/s, cost = 3, count = Failures, warm-up = 2s, headers = on, max-keys = 16
            per = [IP, host, path, path.id, Header.X-A, query.a.B, cookie.Sid]\
            """);
    assertThat(limit.cost).isEqualTo(3);
    assertThat(limit.countMode).isEqualTo(RateLimitSpec.CountMode.FAILURES);
    assertThat(limit.warmUpNanos).isEqualTo(2 * SECOND_NANOS);
    assertThat(limit.sendsHeaders).isTrue();
    assertThat(limit.partition.maxKeys).isEqualTo(16);
    assertThat(limit.partition.keys)
        .hasToString("[ip, host, path, path.id, header.x-a, query.a.B, cookie.Sid]");
  }

  @Test
  void preservesTierOrderAndLiteralKeyText() throws InvalidRulesException {
    RateLimitSpec limit =
        readLimit(
            "inbound = /a",
            """
            rate = 1/s, per = header.T
            tiers.z { keys = [007, 1.10, 1e3, true, "b*"], rate = 9/s, burst = 20 }
            tiers.a { keys = ["*", big], rate = unlimited }\
            """);
    assertThat(limit.partition.tiers.get(0).keys)
        .containsExactly("007", "1.10", "1e3", "true", "b*");
    assertThat(limit.quotas)
        .extracting(quota -> quota.burst)
        .containsExactly(1L, 20L, Long.MAX_VALUE);
    assertThat(Stream.of("007", "7", "bob", "big").map(limit.partition::findTierNumber))
        .containsExactly(1, 2, 1, 2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          inbound = /a | ip   | "::ffff:10.0.0.1"  | 10.0.0.1          | 10.0.0.10
          inbound = /a | ip   | "2001:DB8::1"      | 2001:db8:0:0::/64 | 2001:db8:0:1::/64
          inbound = /a | ip   | "2001:db8::/64"    | 2001:db8:0:0::/64 | 2001:db8:0:1::/64
          inbound = /a | ip   | "10.1.*"           | 10.1.2.3          | 10.10.2.3
          inbound = /a | host | Shop.Example       | shop.example      | shop.example.org
          outbound = a | host | API.Example        | api.example:8443  | api.example.org:443
          outbound = a | host | "api.example:80"   | api.example:80    | api.example:8080
          outbound = a | host | "[::1]"            | [::1]:80          | [::2]:80
          jdbc = "*"   | host | "JDBC:h2:mem:A;X=1" | jdbc:h2:mem:a    | jdbc:h2:mem:ab
          """)
  void normalizesTierKeysToCallKeyFormat(
      String target, String per, String source, String matchingKey, String otherKey)
      throws InvalidRulesException {
    PartitionSpec partition =
        readLimit(
                target,
                "rate = 1/s, per = " + per + ", tiers.t { rate = 2/s, keys = " + source + " }")
            .partition;
    assertThat(partition.findTierNumber(matchingKey)).isEqualTo(1);
    assertThat(partition.findTierNumber(otherKey)).isZero();
  }

  @Test
  void hostWithoutPortTakesPriorityOverEarlierPattern() throws InvalidRulesException {
    String tiers =
        "tiers { all { keys = \"*.com\", max = 0 }, one { keys = a.com, max = unlimited } }";
    ConcurrencySpec guard =
        directory
            .readRule("outbound = \"*\", concurrency { max = 3, per = host, " + tiers + " }")
            .listGuards(ConcurrencySpec.class)
            .getFirst();
    assertThat(guard.maxCallsByTier).containsExactly(3, 0, ConcurrencySpec.UNLIMITED);
    assertThat(Stream.of("a.com:443", "b.com:443").map(guard.partition::findTierNumber))
        .containsExactly(2, 1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          inbound = /a   | on                             | []      | 0  | 0
          outbound = a   | true                           | [host]  | 10 | 250
          jdbc = "*"     | {}                             | [host]  | 10 | 250
          method = a.B.c | { per = arg.01 }               | [arg.1] | 10 | 250
          outbound = a   | { per = none }                 | []      | 10 | 250
          outbound = a   | { per = [] }                   | []      | 10 | 250
          outbound = a   | { consecutive-failures = 10 }  | [host]  | 10 | 0
          outbound = a   | { consecutive-failures = OFF } | [host]  | 0  | 0
          """)
  void breakerDefaultsDependOnTargetType(
      String target, String source, String per, int consecutiveFailures, long spanMillis)
      throws InvalidRulesException {
    CircuitBreakerSpec breaker =
        directory
            .readRule(target + ", breaker = " + source)
            .listGuards(CircuitBreakerSpec.class)
            .getFirst();
    assertThat(breaker.partition.keys).hasToString(per);
    assertThat(breaker.thresholds)
        .usingRecursiveComparison()
        .isEqualTo(
            new CircuitBreakerSpec.Thresholds(
                0.5, 20, 10 * SECOND_NANOS, consecutiveFailures, spanMillis * 1_000_000, 0, 0.5));
    assertThat(List.of(breaker.openForNanos, breaker.maxOpenForNanos, (long) breaker.probeCount))
        .containsExactly(SECOND_NANOS, 30 * SECOND_NANOS, 3L);
  }

  @Test
  void readsAllBreakerSettings() throws InvalidRulesException {
    CircuitBreakerSpec breaker =
        directory
            .readRule(
                """
                inbound = /a
                breaker { failure-rate = 12.5 %, min-calls = 4, window = 1min, consecutive-failures = 2
                  slow-call = 1s, slow-rate = 100%, open-for = 2min, probes = 1, force = Open }\
                """)
            .listGuards(CircuitBreakerSpec.class)
            .getFirst();
    CircuitBreakerSpec.Thresholds thresholds =
        new CircuitBreakerSpec.Thresholds(0.125, 4, 60 * SECOND_NANOS, 2, 0, SECOND_NANOS, 1);
    assertThat(breaker)
        .usingRecursiveComparison()
        .isEqualTo(
            new CircuitBreakerSpec(
                thresholds,
                120 * SECOND_NANOS,
                120 * SECOND_NANOS,
                1,
                PartitionSpec.NONE,
                CircuitBreakerSpec.ForcedState.OPEN));
  }

  @Test
  void acceptsFailureBlockWhenBreakerIsOff() throws InvalidRulesException {
    Rule rule =
        directory.readRule("inbound = /a, concurrency = 0, breaker = off, failure.statuses = 503");
    assertThat(rule.hasGuard("breaker")).isFalse();
    assertThat(rule.listGuards(ConcurrencySpec.class).getFirst().maxCallsByTier).containsExactly(0);
  }

  @Test
  void failureOverridesOnlySpecifiedFields() throws InvalidRulesException {
    FailureSpec failure =
        directory.readRule(
                """
                outbound = a, breaker = on
                failure { statuses = [429, "500 - 502", 503-504], headers { X-Error = "*" }
                  ignore = [4XX, "a.B$C"] }\
                """)
            .failure;
    assertThat(failure.statuses.stream()).containsExactly(429, 500, 501, 502, 503, 504);
    assertThat(failure.exceptions).isNull();
    assertThat(failure.headers.get("x-error").matches("any")).isTrue();
    assertThat(failure.ignoredStatuses.stream()).hasSize(100).startsWith(400).endsWith(499);
    assertThat(failure.ignoredExceptions).containsExactly("a.B$C");
  }
}
