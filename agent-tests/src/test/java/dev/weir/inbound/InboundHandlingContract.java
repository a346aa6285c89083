package dev.weir.inbound;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.inbound.WebServerFixture;
import dev.weir.harness.Jdk;
import dev.weir.harness.Libraries;
import org.junit.jupiter.api.Test;

/** Tests every HTTP server with inbound fallbacks, fault injection and deadlines. */
abstract class InboundHandlingContract extends InboundContract {
  private static final String UNTIL_SETTING = "until = \"2999-01-01T00:00:00Z\"";

  InboundHandlingContract(
      Jdk jdk, Class<? extends WebServerFixture> fixture, Libraries... libraries) {
    super(jdk, fixture, libraries);
  }

  @Test
  void returnsFallbackOnRejection() throws Exception {
    loadInboundRule(
        """
        limit = 0/s
        fallback { body = "[\\"café\\"]", headers { X-Stale = yes, Cache-Control = "max-age=5" } }\
        """);

    var response = httpClient.get("/app/ok");

    assertThat(response.statusCode()).isEqualTo(200);
    assertThat(response.body()).isEqualTo("[\"café\"]");
    assertThat(response.headers().firstValue("Content-Type").orElseThrow())
        .matches("(?i)application/json; ?charset=utf-8");
    assertThat(response.headers().allValues("X-Stale")).containsExactly("yes");
    assertThat(response.headers().allValues("Cache-Control")).containsExactly("max-age=5");
    assertThat(response.headers().allValues("Retry-After")).isEmpty();
    assertThat(httpClient.send("HEAD", "/app/ok", "").body()).isEmpty();
    assertThat(latch.getEntryCount()).isZero();
  }

  @Test
  void fallbackCanHaveNoBody() throws Exception {
    loadInboundRule("limit = 0/s, fallback.status = 204");

    assertThat(httpClient.getStatuses(2, "/app/ok")).containsOnly(204);
  }

  @Test
  void fallbackDoesNotReplaceApplicationErrorResponse() throws Exception {
    loadInboundRule("limit = 1/day, fallback { status = 503, body = later }");

    assertThat(httpClient.getStatus("/app/status/502")).isEqualTo(502);
    var rejection = httpClient.get("/app/ok");
    assertThat(rejection.body()).isEqualTo("later");
    assertThat(rejection.headers().firstValueAsLong("Retry-After").orElseThrow()).isPositive();
  }

  @Test
  void injectedErrorFailsRequestsBeforeAppAndOpensBreaker() throws Exception {
    String name =
        loadInboundRule(
            "concurrency = 1, breaker { consecutive-failures = 2, open-for = 1h }\n"
                + ("fault { error = true, " + UNTIL_SETTING + " }"));

    assertThat(httpClient.getStatuses(2, "/app/ok")).containsOnly(500);
    assertThat(latch.getEntryCount()).isZero();
    assertBreakerOpens(name);
  }

  @Test
  void rejectsStatementAfterInjectedDelayExceedsDeadline() throws Exception {
    loadInboundRule("deadline = 5ms, fault { delay = 20ms, " + UNTIL_SETTING + " }");

    assertThat(httpClient.getStatus("/app/query")).isEqualTo(500);
    assertThat(httpClient.getStatus("/app/ok")).isEqualTo(200);
    assertThat(latch.getEntryCount()).isEqualTo(2);
  }

  @Test
  void deadlineHeaderShortensOnlyItsRequestDeadline() throws Exception {
    loadRulesText(
        "deadline-header = X-Left, rules.budget { inbound = \"/app/**\", deadline = 1min }");

    assertThat(httpClient.getStatus("/app/query", "X-Left", "0")).isEqualTo(500);
    assertThat(httpClient.getStatuses(12, "/app/query")).containsOnly(200);
    assertThat(httpClient.getStatus("/app/query", "X-Left", "soon")).isEqualTo(200);
    assertThat(httpClient.getStatus("/app/query", "X-Left", "-1")).isEqualTo(200);
  }

  @Test
  void deadlineHeaderNeverExtendsDeadline() throws Exception {
    loadRulesText(
        """
        deadline-header = X-Left
        rules.short { inbound = "/app/**", deadline = 5ms, fault { delay = 20ms, %s } }\
        """
            .formatted(UNTIL_SETTING));

    assertThat(httpClient.getStatus("/app/query", "X-Left", "60000")).isEqualTo(500);
  }

  @Test
  void observeModeNeitherInjectsFaultsNorEnforcesDeadline() throws Exception {
    loadRulesText(
        """
        deadline-header = X-Left
        rules.watch { inbound = "/app/**", mode = observe, limit = 0/s, deadline = 1s
          fallback.status = 204, fault { error = true, %s } }\
        """
            .formatted(UNTIL_SETTING));

    assertThat(httpClient.getStatus("/app/query", "X-Left", "0")).isEqualTo(200);
  }
}
