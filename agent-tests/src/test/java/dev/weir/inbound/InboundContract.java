package dev.weir.inbound;

import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.harness.LoadGenerator.countAdmitted;
import static dev.weir.harness.LoadGenerator.runInBackground;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.inbound.WebServerFixture;
import dev.weir.harness.Jdk;
import dev.weir.harness.Libraries;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests every HTTP server with rate limits, bulkheads and circuit breakers. */
abstract class InboundContract extends InboundMatchingContract {
  InboundContract(Jdk jdk, Class<? extends WebServerFixture> fixture, Libraries... libraries) {
    super(jdk, fixture, libraries);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/app/ok", "/app/filtered/ok"})
  void admitsExactlyTheLimitUnderConcurrentLoad(String path) throws Exception {
    loadInboundRule("limit = 50/day");

    assertThat(countAdmitted(150, () -> httpClient.getStatus(path) == 200)).isEqualTo(50);
    assertThat(latch.getEntryCount()).isEqualTo(50);
  }

  @Test
  void rejectsBeforeAppAndFiltersRun() throws Exception {
    loadInboundRule("limit = 1/day");

    assertThat(httpClient.get("/app/filtered/ok").headers().firstValue("X-Filtered")).isPresent();
    assertThat(httpClient.get("/app/filtered/ok").headers().firstValue("X-Filtered")).isEmpty();
    assertThat(latch.getEntryCount()).isEqualTo(1);
  }

  @Test
  void limitResponds429WithProblemJsonAndRetryAfter() throws Exception {
    loadInboundRule("limit = 1/h");
    httpClient.get("/app/ok");

    var rejection = httpClient.get("/app/ok");

    assertThat(rejection.statusCode()).isEqualTo(429);
    assertThat(getLongHeader(rejection, "Retry-After")).isBetween(3500L, 3600L);
    assertThat(getContentType(rejection)).startsWith("application/problem+json");
    assertThat(rejection.body()).containsPattern("\"status\": ?429");
  }

  @Test
  void rejectsBrowserWithTextResponse() throws Exception {
    loadInboundRule("limit = 0/s");

    var rejection =
        httpClient.get("/app/ok", "Accept", "text/html,application/xhtml+xml,*/*;q=0.8");

    assertThat(rejection.statusCode()).isEqualTo(429);
    assertThat(getContentType(rejection)).startsWith("text/");
    assertThat(rejection.body()).isNotBlank();
  }

  @Test
  void fullBulkheadResponds503UntilRequestCompletes() throws Exception {
    loadInboundRule("concurrency = 1");
    var blockedRequest = startBlockedCall(() -> httpClient.getStatus("/app/hold"));

    var rejection = httpClient.get("/app/ok");
    latch.releaseAll();

    assertThat(rejection.statusCode()).isEqualTo(503);
    assertThat(getLongHeader(rejection, "Retry-After")).isPositive();
    assertThat(blockedRequest.get()).isEqualTo(200);
    assertOnePermitIsFree();
  }

  @Test
  void releasesPermitWhenHandlerThrows() throws Exception {
    loadInboundRule("concurrency = 1");

    triggerHandlerException();

    assertOnePermitIsFree();
  }

  @ParameterizedTest
  @ValueSource(strings = {"/app/async", "/app/filtered/async"})
  void asyncRequestHoldsPermitUntilResponseCompletes(String path) throws Exception {
    assertHoldsPermitUntilCompletion(path, 200);
  }

  @Test
  void breakerOpensOnServerErrorsAndResponds503() throws Exception {
    String name =
        loadInboundRule("breaker { consecutive-failures = 3, open-for = 1h, max-open-for = 1h }");

    assertThat(httpClient.getStatuses(3, "/app/status/500")).containsOnly(500);

    assertBreakerOpens(name);
    assertThat(latch.getEntryCount()).isEqualTo(3);
  }

  @Test
  void breakerOpensOnUncaughtException() throws Exception {
    String name =
        loadInboundRule("breaker { consecutive-failures = 1, open-for = 1h, max-open-for = 1h }");

    triggerHandlerException();

    assertBreakerOpens(name);
  }

  @Test
  void breakerIgnoresClientErrors() throws Exception {
    loadInboundRule("breaker { consecutive-failures = 2 }");

    assertThat(httpClient.getStatuses(10, "/app/status/404")).containsOnly(404);
  }

  @Test
  void breakerIgnores500CausedByNestedRejection() throws Exception {
    loadBreakerAroundRejectedMethod("caught");

    assertThat(httpClient.getStatuses(10, "/app/quote")).containsOnly(500);
  }

  @Test
  void requestRejectedByOneRuleConsumesNoPermitOfOthers() throws Exception {
    loadRulesText(
        """
        rules {
          site-wide { inbound = "/app/**", limit = 3/day }
          one-page { inbound = "/app/page", limit = 1/day }
        }\
        """);

    assertThat(httpClient.getStatuses(5, "/app/page")).containsExactly(200, 429, 429, 429, 429);
    assertThat(httpClient.getStatuses(3, "/app/other")).containsExactly(200, 200, 429);
  }

  @Test
  void requestsWaitForPermitInsteadOfBeingRejected() throws Exception {
    loadInboundRule("limit { rate = 50/s, burst = 1, wait = 20s }");

    assertThat(countAdmitted(10, () -> httpClient.getStatus("/app/ok") == 200)).isEqualTo(10);
  }

  @Test
  void rejectsImmediatelyIfWaitWouldExceedMax() throws Exception {
    loadInboundRule("limit { rate = 1/day, wait = 1h }");

    assertThat(httpClient.getStatuses(2, "/app/ok")).containsExactly(200, 429);
  }

  @Test
  void rejectsRequestsBeyondMaxWaitingAndServesTheRest() throws Exception {
    loadInboundRule("concurrency { max = 1, wait = forever, max-waiting = 2 }");
    var blockedRequest = startBlockedCall(() -> httpClient.getStatus("/app/hold"));

    var queuedRequests =
        Stream.generate(() -> runInBackground(() -> httpClient.getStatus("/app/ok")))
            .limit(5)
            .toList();
    waitUntil(() -> assertThat(queuedRequests).filteredOn(Future::isDone).hasSize(3));
    latch.releaseAll();

    assertThat(blockedRequest.get()).isEqualTo(200);
    assertThat(queuedRequests).map(Future::get).containsExactlyInAnyOrder(200, 200, 503, 503, 503);
  }

  @Test
  void timedOutWaitersAcquireNoPermit() throws Exception {
    loadInboundRule("concurrency { max = 1, wait = 20ms }");
    var blockedRequest = startBlockedCall(() -> httpClient.getStatus("/app/hold"));

    assertThat(httpClient.getStatuses(3, "/app/ok")).containsOnly(503);
    latch.releaseAll();

    assertThat(blockedRequest.get()).isEqualTo(200);
    assertOnePermitIsFree();
  }

  @Test
  void limitCountingFailuresAdmitsSuccesses() throws Exception {
    loadInboundRule("limit { rate = 5/day, count = failures }, failure { statuses = [401] }");

    assertThat(httpClient.getStatuses(12, "/app/ok")).containsOnly(200);
    assertThat(httpClient.getStatuses(12, "/app/status/401"))
        .containsOnly(401, 429)
        .filteredOn(status -> status == 401)
        .hasSize(5);
  }

  @Test
  void rateLimitHeadersCountDown() throws Exception {
    loadInboundRule("limit { rate = 2/day, headers = true }");

    var responses =
        List.of(httpClient.get("/app/ok"), httpClient.get("/app/ok"), httpClient.get("/app/ok"));

    assertThat(responses).map(HttpResponse::statusCode).containsExactly(200, 200, 429);
    assertThat(responses)
        .map(response -> getLongHeader(response, "X-RateLimit-Limit"))
        .containsOnly(2L);
    assertThat(responses)
        .map(response -> getLongHeader(response, "X-RateLimit-Remaining"))
        .containsExactly(1L, 0L, 0L);
    assertThat(getLongHeader(responses.get(2), "X-RateLimit-Reset")).isPositive();
  }
}
