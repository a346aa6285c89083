package dev.weir.outbound;

import static dev.weir.outbound.StubResponse.DROP;
import static dev.weir.outbound.StubResponse.HANG;
import static dev.weir.outbound.StubResponse.OK;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.outbound.ClientFailure;
import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.ClientResponse;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * The contract of a client with {@code FallbackCapability}: static fallbacks, which never falsely
 * report a write as successful.
 */
interface FallbackContract extends AdmissionContract {
  List<String> WRITE_METHODS = List.of("POST", "PUT", "DELETE");

  @Test
  @AlsoRequires(ReplayContract.class)
  default void returnsStaticFallbackAfterRetriesAreExhausted() throws Exception {
    String name = loadOutboundRule(THREE_ATTEMPTS + STATIC_FALLBACK);

    assertIsStaticFallback(send("GET", getServer().stubResponses(UNAVAILABLE)), name);
    assertThat(getServer().getRequests()).hasSize(3);
    assertThat(getStatus("/status/404")).isEqualTo(404);
  }

  @Test
  default void returnsStaticFallbackOnRejection() throws Exception {
    String name = loadOutboundRule(STATIC_FALLBACK + "limit = 0/s");

    assertIsStaticFallback(send("GET", getServer().getUrl("/ok")), name);
    assertThat(getLatch().getEntryCount()).isZero();
  }

  @Test
  @AlsoRequires(AbortContract.class)
  default void returnsStaticFallbackOnTimeout() throws Exception {
    String name = loadOutboundRule(SHORT_TIMEOUT + STATIC_FALLBACK);

    assertIsStaticFallback(send("GET", getServer().stubResponses(HANG)), name);
    assertClientDisconnects();
  }

  @Test
  default void staticFallbackCanHaveErrorStatus() throws Exception {
    loadOutboundRule("limit = 0/s, fallback { status = 503, body = closed }");

    ClientResponse response = send("GET", getServer().getUrl("/ok"));

    assertThat(response.status).isEqualTo(503);
    assertThat(response.body).isEqualTo("closed");
  }

  default void assertIsStaticFallback(ClientResponse response, String ruleName) {
    assertThat(response.status).isEqualTo(203);
    assertThat(response.body).isEqualTo("spare");
    assertThat(response.getHeader("Content-Type")).startsWith("text/plain");
    assertThat(response.getHeader("X-Try")).isEqualTo("spare");
    assertThat(response.getHeader("X-Busy")).isNull();
    assertThat(response.getHeader("Weir-Fallback")).isEqualTo(ruleName);
  }

  @Test
  default void successFallbackDoesNotApplyToFailedWrite() throws Exception {
    String name = loadOutboundRule(STATIC_FALLBACK);
    for (String method : WRITE_METHODS) {
      assertThat(send(method, getServer().stubResponses(UNAVAILABLE)).body)
          .as(method)
          .isEqualTo("busy");
      assertThat(getServer().getRequests()).hasSize(1);
    }
    try (UnreachablePort deadPort = UnreachablePort.createNotListening()) {
      assertThat(sendExpectingFailure("POST", getUrl(deadPort)).isConnectException).isTrue();
    }
    assertThat(getLog().awaitEntry("rule '" + name + "' skipped a fallback"))
        .contains("fallback.on-writes");
  }

  @Test
  default void successFallbackAppliesToRejectedReadsButNotWrites() throws Exception {
    loadOutboundRule(STATIC_FALLBACK + "limit = 0/s");
    for (String method : WRITE_METHODS) {
      assertThat(sendExpectingFailure(method, getServer().getUrl("/ok")))
          .matches(ClientFailure::isRejection);
    }
    for (String method : List.of("GET", "HEAD", "OPTIONS", "TRACE")) {
      assertThat(send(method, getServer().getUrl("/ok")).status).as(method).isEqualTo(203);
    }
    assertThat(getLatch().getEntryCount()).isZero();
  }

  @Test
  default void successFallbackAppliesToPostUnderOptIn() throws Exception {
    for (String optIn : List.of("read-only = true", "fallback.on-writes = true")) {
      String name = loadOutboundRule(STATIC_FALLBACK + optIn + ", limit = 1/day");

      assertIsStaticFallback(send("POST", getServer().stubResponses(UNAVAILABLE)), name);
      assertIsStaticFallback(
          send(new ClientRequest("POST", getServer().getUrl("/script")).withOneShotBody()), name);
      assertThat(getServer().getRequests()).hasSize(1);
    }
  }

  @Test
  default void errorFallbackAppliesToFailedAndRejectedWrites() throws Exception {
    loadOutboundRule("fallback { status = 422, body = closed }, limit = 3/day");

    assertThat(send("POST", getServer().stubResponses(UNAVAILABLE)).body).isEqualTo("closed");
    assertThat(getServer().getRequests()).hasSize(1);
    assertThat(send("PUT", getServer().stubResponses(DROP)).body).isEqualTo("closed");
    try (UnreachablePort deadPort = UnreachablePort.createNotListening()) {
      assertThat(send("POST", getUrl(deadPort)).body).isEqualTo("closed");
    }
    assertThat(send("DELETE", getServer().stubResponses(OK)).status).isEqualTo(422);
    assertThat(getServer().getRequests()).isEmpty();
  }
}
