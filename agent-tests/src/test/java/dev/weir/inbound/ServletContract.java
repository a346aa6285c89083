package dev.weir.inbound;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.inbound.Actions;
import com.example.fixture.inbound.WebServerFixture;
import dev.weir.harness.Jdk;
import dev.weir.harness.Libraries;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Extends the inbound contract for servlet containers: dispatches, async requests and container
 * routing.
 */
abstract class ServletContract extends InboundHandlingContract {
  private static final String FORM_CONTENT_TYPE = "application/x-www-form-urlencoded";

  ServletContract(Jdk jdk, Class<? extends WebServerFixture> fixture, Libraries... libraries) {
    super(jdk, fixture, libraries);
  }

  @ParameterizedTest
  @CsvSource({
    "/app/forward, dispatched",
    "/app/filtered/forward, dispatched",
    "/app/include, included",
    "/app/send-error, dispatched",
    "/app/async-dispatch, dispatched",
    "/app/filtered/async-dispatch, dispatched"
  })
  void doesNotCountDispatchAsNewRequest(String path, String body) throws Exception {
    assertCountedOnce(path, body);
  }

  @Test
  void failedAsyncRequestReleasesPermitOnce() throws Exception {
    assertHoldsPermitUntilCompletion("/app/async-error", 500);
  }

  @Test
  void timedOutAsyncRequestReleasesPermitOnce() throws Exception {
    loadInboundRule("concurrency = 1");

    assertThat(httpClient.getStatus("/app/async-timeout")).isEqualTo(500);

    assertOnePermitIsFree();
  }

  @Test
  void secondAsyncCycleKeepsPermitAndReleasesItOnce() throws Exception {
    loadInboundRule("concurrency = 1");
    var request = startBlockedCall(() -> httpClient.getStatus("/app/async-twice"));
    latch.releaseAll();
    awaitEntryCount(2);

    assertThat(httpClient.getStatuses(3, "/app/ok")).containsOnly(503);
    latch.releaseAll();

    assertThat(request.get()).isEqualTo(200);
    assertOnePermitIsFree();
  }

  @Test
  void breakerRecordsFinalStatusOfAsyncRequest() throws Exception {
    String name =
        loadInboundRule("breaker { consecutive-failures = 1, open-for = 1h, max-open-for = 1h }");

    assertThat(httpClient.getStatus("/app/async-500")).isEqualTo(500);

    assertBreakerOpens(name);
  }

  @Test
  void breakerIgnoresUncaughtNestedRejection() throws Exception {
    loadBreakerAroundRejectedMethod("uncaught");

    assertThat(httpClient.getStatuses(5, "/app/quote-uncaught")).containsOnly(500);
  }

  @Test
  void extractingQueryKeyDoesNotReadBody() throws Exception {
    loadInboundRule("limit { rate = 1/day, per = query.user }");

    assertThat(
            httpClient
                .send(
                    "POST",
                    "/app/echo-body?user=ann",
                    "user=bob",
                    "Content-Type",
                    FORM_CONTENT_TYPE)
                .body())
        .isEqualTo("user=bob");
    assertThat(httpClient.getStatus("/app/ok?user=ann")).isEqualTo(429);
  }

  @Test
  void extractingQueryKeyDoesNotSetCharacterEncoding() throws Exception {
    // These bytes read differently in UTF-8, in the default ISO-8859-1 and in the app's
    // ISO-8859-15.
    Callable<HttpResponse<String>> echoRequest =
        () ->
            httpClient.send(
                "POST",
                "/app/echo-name?user=ann",
                "name=%C2%A4",
                "Content-Type",
                FORM_CONTENT_TYPE);
    loadInboundRule("mode = off, limit = 0/s");
    var unguardedResponse = echoRequest.call();

    loadInboundRule("limit { rate = 1/day, per = query.user }");

    assertThat(unguardedResponse.statusCode()).isEqualTo(200);
    assertThat(echoRequest.call().body()).isEqualTo(unguardedResponse.body());
  }

  @ParameterizedTest
  @CsvSource({"login, /app/login", "admin, /app/admin/**"})
  void matchesEveryPathVariantThatContainerRoutesToServlet(String segment, String pattern)
      throws Exception {
    loadSingleRule("inbound = \"/app/elsewhere\", limit = 0/s");
    List<String> routedVariants = new ArrayList<>();
    for (String pathVariant : PathVariants.generateVariants(httpClient.origin(), segment)) {
      if (httpClient.getRawStatus(pathVariant) == Actions.PROTECTED_STATUS) {
        routedVariants.add(pathVariant);
      }
    }

    loadSingleRule("inbound = \"" + pattern + "\", limit = 0/s");

    assertThat(routedVariants)
        .hasSizeGreaterThan(20)
        .allSatisfy(pathVariant ->
            assertThat(httpClient.getRawStatus(pathVariant)).as(pathVariant).isEqualTo(429));
  }
}
