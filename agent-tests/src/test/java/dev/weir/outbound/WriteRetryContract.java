package dev.weir.outbound;

import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.outbound.StubResponse.DROP;
import static dev.weir.outbound.StubResponse.HANG;
import static dev.weir.outbound.StubResponse.OK;
import static dev.weir.outbound.StubResponse.respondWith;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.outbound.ClientRequest;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The part of {@link ReplayContract} that tests when PUT and DELETE are retried. */
interface WriteRetryContract extends RetryContract {
  List<String> IDEMPOTENT_METHODS = List.of("PUT", "DELETE");

  @Test
  default void retriesPutAndDeleteAfter429And503() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS);
    for (String method : IDEMPOTENT_METHODS) {
      assertThat(
              send(method, getServer().stubResponses(respondWith(429, ""), UNAVAILABLE, OK)).status)
          .isEqualTo(200);

      String expectedBody = method.equals("PUT") ? ClientRequest.BODY : "";
      assertThat(getServer().getRequests())
          .map(received -> received.method() + " " + received.body())
          .hasSize(3)
          .containsOnly(method + " " + expectedBody);
    }
  }

  @Test
  default void retriesPutAndDeleteThatCouldNotConnect() throws Exception {
    for (String method : IDEMPOTENT_METHODS) {
      loadOutboundRule(THREE_ATTEMPTS + "limit = 3/day");
      try (UnreachablePort deadPort = UnreachablePort.createNotListening()) {
        assertThat(sendExpectingFailure(method, getUrl(deadPort)).isRejection()).isFalse();
      }
      assertThat(isAdmitted("GET", "/ok")).as("a permit is left after %s", method).isFalse();
    }
  }

  @Test
  default void doesNotRetryPutOrDeleteAfter502Or504AndLogsItOnce() throws Exception {
    String name = loadOutboundRule(THREE_ATTEMPTS);
    for (String method : IDEMPOTENT_METHODS) {
      for (int status : List.of(502, 504)) {
        assertThat(send(method, getServer().stubResponses(respondWith(status, ""), OK)).status)
            .isEqualTo(status);
        assertThat(getServer().getRequests()).map(RecordedRequest::method).containsExactly(method);
      }
    }
    String message = "rule '" + name + "' skipped a retry: ";
    assertThat(getLog().awaitEntry(message)).contains("retry.idempotent");
    assertThat(getLog().getEntries()).filteredOn(entry -> entry.contains(message)).hasSize(1);
  }

  @Test
  default void doesNotRetryPutOrDeleteAfterIoError() throws Exception {
    for (String method : IDEMPOTENT_METHODS) {
      int sendCountWithoutRetry = countSendsOfDroppedRequest(method, "limit = 1000/s");

      assertThat(countSendsOfDroppedRequest(method, THREE_ATTEMPTS))
          .isBetween(1, sendCountWithoutRetry);
    }
  }

  @Test
  @AlsoRequires(AbortContract.class)
  default void doesNotRetryPutAfterTimeout() throws Exception {
    // On an overloaded machine every attempt may time out before it is sent.
    waitUntil(() -> {
      warmUp();
      loadOutboundRule(SHORT_TIMEOUT + THREE_ATTEMPTS);
      assertIsTimeout(
          sendExpectingFailure(
              new ClientRequest("PUT", getServer().stubResponses(HANG, OK)).withBody("v1")));
      assertClientDisconnects();
      assertThat(getServer().getRequests()).isNotEmpty();
    });
    loadOutboundRule(THREE_ATTEMPTS);

    assertThat(send(new ClientRequest("PUT", getServer().getUrl("/script")).withBody("v2")).status)
        .isEqualTo(200);
    assertThat(getServer().getRequests()).map(RecordedRequest::body).containsExactly("v1", "v2");
  }

  @Test
  @AlsoRequires(AbortContract.class)
  default void retriesPutAfterUnknownOutcomeIfDeclaredIdempotent() throws Exception {
    warmUp();
    loadOutboundRule(
        "timeout = 1s, retry { attempts = 20, backoff = 1ms, max-backoff = 1ms, idempotent = true }");

    String url =
        getServer().stubResponses(respondWith(502, ""), respondWith(504, ""), DROP, HANG, OK);

    assertThat(send("PUT", url).status).isEqualTo(200);
    assertThat(getServer().getRequests())
        .map(RecordedRequest::body)
        .hasSizeGreaterThanOrEqualTo(5)
        .containsOnly(ClientRequest.BODY);
  }
}
