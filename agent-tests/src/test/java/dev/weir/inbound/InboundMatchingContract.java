package dev.weir.inbound;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.inbound.WebServerFixture;
import dev.weir.harness.Jdk;
import dev.weir.harness.Libraries;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests on every HTTP server which requests a rule matches, and which key it extracts. */
abstract class InboundMatchingContract extends InboundSuite {
  InboundMatchingContract(
      Jdk jdk, Class<? extends WebServerFixture> fixture, Libraries... libraries) {
    super(jdk, fixture, libraries);
  }

  @Test
  void exceptOverridesTarget() throws Exception {
    loadInboundRule("except = \"/app/public/**\", limit = 0/s");

    assertThat(httpClient.getStatus("/app/public/logo")).isEqualTo(200);
    assertThat(httpClient.getStatus("/app/publications")).isEqualTo(429);
  }

  @Test
  void rejectionWithoutBodyKeepsConnectionUsable() throws Exception {
    loadInboundRule("limit = 0/s");

    for (int i = 0; i < 60; i++) {
      String method = i % 2 == 0 ? "HEAD" : "POST";
      String connection = i < 59 ? "keep-alive" : "close";
      assertThat(httpClient.send(method, "/app/ok", "", "Connection", connection).statusCode())
          .isEqualTo(429);
    }
  }

  @Test
  void patternWithMethodMatchesOnlyThatMethodButGetMatchesHead() throws Exception {
    loadSingleRule("inbound = [\"GET /app/read\", \"post /app/write\"], limit = 0/s");

    assertThat(httpClient.sendForStatus("GET", "/app/read")).isEqualTo(429);
    assertThat(httpClient.sendForStatus("HEAD", "/app/read")).isEqualTo(429);
    assertThat(httpClient.sendForStatus("POST", "/app/read")).isEqualTo(200);
    assertThat(httpClient.sendForStatus("POST", "/app/write")).isEqualTo(429);
    assertThat(httpClient.sendForStatus("GET", "/app/write")).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/app/login?a=b", "/app/%6Cogin", "/app/login;a=b", "/app/login/"})
  void matchesCommonPathVariants(String pathVariant) throws Exception {
    loadSingleRule("inbound = \"/app/login\", limit = 0/s");

    assertThat(httpClient.getRawStatus(pathVariant)).isEqualTo(429);
  }

  @ParameterizedTest
  @CsvSource({"header.x-user, X-User, ''", "cookie.user, Cookie, theme=dark; user="})
  void eachHeaderOrCookieValueHasItsOwnBucket(String key, String header, String prefix)
      throws Exception {
    loadInboundRule("limit { rate = 1/day, per = " + key + " }");

    assertThat(httpClient.getStatuses(2, "/app/ok", header, prefix + "ann"))
        .containsExactly(200, 429);
    assertThat(httpClient.getStatuses(2, "/app/ok", header, prefix + "bob"))
        .containsExactly(200, 429);
    assertThat(httpClient.getStatuses(2, "/app/ok"))
        .as("without the key")
        .containsExactly(200, 429);
  }

  @ParameterizedTest
  @CsvSource({
    "query.user, /app/users/all?page=1&user=",
    "path.user, /app/users/",
    "path, /app/users/"
  })
  void eachQueryOrPathValueHasOneBucketRegardlessOfEncoding(String key, String prefix)
      throws Exception {
    loadSingleRule("inbound = \"/app/users/{user}\", limit { rate = 1/day, per = " + key + " }");

    assertThat(httpClient.getStatus(prefix + "ann")).isEqualTo(200);
    assertThat(httpClient.getStatus(prefix + "%61nn")).isEqualTo(429);
    assertThat(httpClient.getStatus(prefix + "bob")).isEqualTo(200);
  }

  @Test
  void ignoresForwardedForFromUntrustedPeer() throws Exception {
    loadInboundRule("limit { rate = 1/day, per = ip }");

    assertThat(getStatusWithForwardedFor("192.0.2.1")).isEqualTo(200);
    assertThat(getStatusWithForwardedFor("192.0.2.2")).isEqualTo(429);
  }

  @Test
  void usesLastUntrustedHopAsClientBehindTrustedProxies() throws Exception {
    loadRulesText(
        """
        trusted-proxies = ["127.0.0.0/8", "198.51.100.0/24"]
        rules { proxied { inbound = "/app/**", limit { rate = 1/day, per = ip } } }\
        """);

    assertThat(getStatusWithForwardedFor("192.0.2.1")).isEqualTo(200);
    assertThat(getStatusWithForwardedFor("192.0.2.2")).isEqualTo(200);
    assertThat(getStatusWithForwardedFor("203.0.113.9, 192.0.2.1:4711, 198.51.100.7"))
        .isEqualTo(429);
    assertThat(
            httpClient.getStatus(
                "/app/ok", "X-Forwarded-For", "203.0.113.8", "X-Forwarded-For", "192.0.2.1"))
        .as("a proxy that adds a separate header line")
        .isEqualTo(429);
    assertThat(getStatusWithForwardedFor("2001:db8::1")).isEqualTo(200);
    assertThat(getStatusWithForwardedFor("2001:db8::2")).as("the same /64").isEqualTo(429);
  }

  @Test
  void tiersOverrideRateForMatchingKeys() throws Exception {
    loadInboundRule(
        """
        limit {
          rate = 1/day, per = header.X-Tenant
          tiers { gold { keys = ["big-*"], rate = 3/day }, staff { keys = [us], rate = unlimited } }
        }\
        """);

    assertThat(httpClient.getStatuses(2, "/app/ok", "X-Tenant", "small")).containsExactly(200, 429);
    assertThat(httpClient.getStatuses(4, "/app/ok", "X-Tenant", "big-co"))
        .containsExactly(200, 200, 200, 429);
    assertThat(httpClient.getStatuses(10, "/app/ok", "X-Tenant", "us")).containsOnly(200);
  }

  @Test
  void whenNarrowsRuleAndUnlessExemptsFromIt() throws Exception {
    loadInboundRule(
        "limit = 0/s, when { header.X-Tier = free, ip = [\"127.0.0.0/8\"] }, unless { query.debug = \"*\" }");

    assertThat(httpClient.getStatus("/app/ok", "X-Tier", "free")).isEqualTo(429);
    assertThat(httpClient.getStatus("/app/ok", "X-Tier", "gold")).isEqualTo(200);
    assertThat(httpClient.getStatus("/app/ok")).isEqualTo(200);
    assertThat(httpClient.getStatus("/app/ok?debug=1", "X-Tier", "free")).isEqualTo(200);
  }

  @Test
  void exemptRequestAndItsNestedCallsBypassAllRules() throws Exception {
    loadRulesText(
        """
        exempt = ["/app/quote/health"]
        rules {
          all-but-health { inbound = "/app/quote/*", limit = 0/s }
          quotes-but-health { %s, limit = 0/s }
        }\
        """
            .formatted(QUOTE_METHOD_TARGET));

    assertThat(httpClient.getStatus("/app/quote/health")).isEqualTo(200);
    assertThat(httpClient.getStatus("/app/quote/other")).isEqualTo(429);
    assertThat(httpClient.getStatus("/app/quote")).isEqualTo(500);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {QUOTE_METHOD_TARGET + "| /app/quote", "jdbc = \"jdbc:h2:mem:site\" | /app/query"})
  void whenInboundNarrowsNestedRuleToMatchingRequests(String target, String path) throws Exception {
    loadSingleRule(target + ", limit = 0/s, when { inbound = \"/app/*/reports\" }");

    assertThat(httpClient.getStatus(path + "/reports")).isEqualTo(500);
    assertThat(httpClient.getStatuses(10, path + "/orders")).containsOnly(200);
  }

  @Test
  void observeModeLogsRejectionsAndNeverWaits() throws Exception {
    String name =
        loadInboundRule("mode = observe, limit { rate = 1/day, wait = forever }, concurrency = 1");
    var blockedRequest = startBlockedCall(() -> httpClient.getStatus("/app/hold"));

    assertThat(httpClient.getStatuses(3, "/app/ok")).containsOnly(200);
    latch.releaseAll();

    assertThat(blockedRequest.get()).isEqualTo(200);
    log.awaitEntry("rule '" + name + "' would have rejected");
  }

  @Test
  void offModeRejectsNothing() throws Exception {
    loadInboundRule("mode = off, limit = 0/s");

    assertThat(httpClient.getStatus("/app/ok")).isEqualTo(200);
  }

  @ParameterizedTest
  @CsvSource({"enforce, 429", "observe, 200", "off, 200"})
  void topLevelModeCapsEveryRule(String mode, int status) throws Exception {
    loadRulesText(
        "mode = "
            + mode
            + "\nrules { capped { inbound = \"/app/**\", mode = enforce, limit = 0/s } }");

    assertThat(httpClient.getStatus("/app/ok")).isEqualTo(status);
  }

  private int getStatusWithForwardedFor(String hops) throws Exception {
    return httpClient.getStatus("/app/ok", "X-Forwarded-For", hops);
  }
}
