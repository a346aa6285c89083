package dev.weir.inbound;

import static dev.weir.harness.Awaits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.example.fixture.inbound.WebServerFixture;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.Libraries;
import dev.weir.harness.SharedAppSuite;
import dev.weir.harness.TestHttpClient;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** Base class of the inbound contracts: a server in a forked JVM, and shared assertions. */
abstract class InboundSuite extends SharedAppSuite<WebServerFixture> {
  static final String QUOTE_METHOD_TARGET = "method = com.example.fixture.inbound.Actions.quote";

  private final List<String> arguments;
  TestHttpClient httpClient;

  InboundSuite(Jdk jdk, Class<? extends WebServerFixture> fixture, Libraries... libraries) {
    super(jdk, WebServerFixture.class);
    arguments =
        ForkedApp.buildArguments(List.of("-Dsun.net.httpserver.nodelay=true"), fixture, libraries);
  }

  @Override
  protected List<String> getJvmArguments(Path directory) {
    return arguments;
  }

  @Override
  protected String getInitialRules() {
    return "rules { first { inbound = \"/app/first\", limit = 1/day } }";
  }

  @BeforeEach
  void createHttpClient() throws IOException {
    httpClient = TestHttpClient.forPort(app.getPort());
  }

  /** Loads one rule for the whole app. */
  String loadInboundRule(String settings) throws Exception {
    return loadSingleRule("inbound = \"/app/**\"\n" + settings);
  }

  void loadBreakerAroundRejectedMethod(String name) throws Exception {
    loadRulesText(
        """
        rules {
          outer-%s { inbound = "/app/**", breaker { consecutive-failures = 2 } }
          inner { %s, limit = 0/s }
        }\
        """
            .formatted(name, QUOTE_METHOD_TARGET));
  }

  void assertBreakerOpens(String ruleName) throws Exception {
    log.awaitEntry("rule '" + ruleName + "' breaker opened");
    var rejection = httpClient.get("/app/ok");
    assertThat(rejection.statusCode()).isEqualTo(503);
    assertThat(getLongHeader(rejection, "Retry-After")).isPositive();
  }

  void assertCountedOnce(String path, String expectedBody) throws Exception {
    loadInboundRule("limit = 2/day");

    assertThat(httpClient.get(path).body()).isEqualTo(expectedBody);
    assertThat(httpClient.get(path).body()).isEqualTo(expectedBody);
    assertThat(httpClient.getStatus(path)).isEqualTo(429);
  }

  void assertHoldsPermitUntilCompletion(String path, int expectedStatus) throws Exception {
    loadInboundRule("concurrency = 1");
    var request = startBlockedCall(() -> httpClient.getStatus(path));

    assertThat(httpClient.getStatuses(3, "/app/ok")).containsOnly(503);
    latch.releaseAll();

    assertThat(request.get()).isEqualTo(expectedStatus);
    assertOnePermitIsFree();
  }

  /** Fails unless a bulkhead of size 1 has exactly one free permit. */
  void assertOnePermitIsFree() throws Exception {
    latch.reset();
    // A permit may be released just after the client receives the response.
    var blockedCall =
        startBlockedCall(() -> {
          waitUntil(() -> assertThat(httpClient.getStatus("/app/hold")).isEqualTo(200));
          return 200;
        });
    assertThat(httpClient.getStatus("/app/ok")).isEqualTo(503);
    latch.releaseAll();
    blockedCall.get();
  }

  /**
   * Makes the handler throw. Servlet containers respond with 500, and the JDK's server disconnects.
   */
  void triggerHandlerException() throws Exception {
    Throwable clientException =
        catchThrowable(() -> httpClient.sendForStatus("POST", "/app/throw"));
    assertThat(latch.getEntryCount())
        .as("latch entry count; client exception: %s", clientException)
        .isEqualTo(1);
  }

  static long getLongHeader(HttpResponse<?> response, String header) {
    return response
        .headers()
        .firstValueAsLong(header)
        .orElseThrow(() -> new AssertionError("No " + header));
  }

  static String getContentType(HttpResponse<?> response) {
    return response.headers().firstValue("Content-Type").orElse("");
  }
}
