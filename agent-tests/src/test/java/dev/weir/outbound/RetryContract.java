package dev.weir.outbound;

import static dev.weir.outbound.StubResponse.DROP;
import static dev.weir.outbound.StubResponse.HANG;
import static dev.weir.outbound.StubResponse.OK;
import static dev.weir.outbound.StubResponse.respondWith;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.ClientResponse;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The part of {@link ReplayContract} that tests retries. */
interface RetryContract extends ClientDriver {
  @Test
  default void returnsOnlyLastResponse() throws Exception {
    loadOutboundRule("retry { attempts = 5, backoff = 1ms }, concurrency = 1");
    StubResponse lastResponse = respondWith(200, "at last", "X-Try: last");

    ClientResponse response =
        send(
            "GET",
            getServer()
                .stubResponses(
                    UNAVAILABLE,
                    respondWith(502, "bad"),
                    respondWith(504, "late"),
                    respondWith(429, ""),
                    lastResponse));

    assertThat(response.status).isEqualTo(200);
    assertThat(response.body).isEqualTo("at last");
    assertThat(response.getHeader("X-Try")).isEqualTo("last");
    assertThat(response.getHeader("X-Busy")).isNull();
    assertThat(getServer().getRequests()).hasSize(5);
    assertOnePermitIsFree();
  }

  @Test
  default void returnsCompleteLastResponseWhenAttemptsAreExhausted() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS);

    ClientResponse response =
        send(
            "GET",
            getServer()
                .stubResponses(
                    UNAVAILABLE, UNAVAILABLE, respondWith(502, "still bad", "X-Try: 3"), OK));

    assertThat(response.status).isEqualTo(502);
    assertThat(response.body).isEqualTo("still bad");
    assertThat(response.getHeader("X-Try")).isEqualTo("3");
    assertThat(getServer().getRequests()).hasSize(3);
  }

  @Test
  default void otherStatusesAreNotRetried() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS);

    for (int status : List.of(404, 500)) {
      assertThat(send("GET", getServer().stubResponses(respondWith(status, "no"), OK)).status)
          .isEqualTo(status);
      assertThat(getServer().getRequests()).hasSize(1);
    }
  }

  @Test
  default void retrySendsSameHeadersAndBody() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS);

    ClientResponse response =
        send(
            new ClientRequest("PUT", getServer().stubResponses(UNAVAILABLE, OK) + "?a=%20b")
                .withHeader("X-A", "b"));

    assertThat(response.status).isEqualTo(200);
    assertThat(getServer().getRequests())
        .map(r -> String.join(" ", r.method(), r.target(), r.getHeader("X-A"), r.body()))
        .containsExactly("PUT /script?a=%20b b <order/>", "PUT /script?a=%20b b <order/>");
  }

  @Test
  default void retriesAfterDroppedConnection() throws Exception {
    loadOutboundRule("retry { attempts = 5, backoff = 1ms }");

    assertThat(send("GET", getServer().stubResponses(DROP, DROP, DROP, DROP, OK)).status)
        .isEqualTo(200);
    assertThat(getServer().getRequests()).hasSize(5);
  }

  @Test
  @AlsoRequires(AbortContract.class)
  default void retriesAfterTimeout() throws Exception {
    warmUp();
    loadOutboundRule("timeout = 300ms, retry { attempts = 10, backoff = 1ms }");

    assertThat(send("GET", getServer().stubResponses(HANG, OK)).body).isEqualTo("answer");
    assertClientDisconnects();
  }

  @Test
  default void honorsRetryAfterAndStopsRetryingIfTooLong() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS);

    assertThat(
            send("GET", getServer().stubResponses(respondWith(429, "", "Retry-After: 0"), OK))
                .status)
        .isEqualTo(200);
    ClientResponse response =
        send("GET", getServer().stubResponses(respondWith(503, "later", "Retry-After: 3600"), OK));

    assertThat(response.body).isEqualTo("later");
    assertThat(getServer().getRequests()).hasSize(1);
  }

  @Test
  default void eachAttemptNeedsPermitAndRejectedRetryReturnsPreviousResponse() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS + "limit = 2/day");

    assertThat(send("GET", getServer().stubResponses(UNAVAILABLE)).body).isEqualTo("busy");
    assertThat(getServer().getRequests()).hasSize(2);
  }

  @Test
  default void countsRedirectAsPartOfOneAttempt() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS + "limit = 2/day");
    StubResponse redirect =
        respondWith(302, "", "Location: " + getServer().getUrl("/script/moved"));

    assertThat(send("GET", getServer().stubResponses(redirect, UNAVAILABLE, redirect, OK)).status)
        .isEqualTo(200);
    assertThat(getServer().getRequests())
        .map(RecordedRequest::target)
        .containsExactly("/script", "/script/moved", "/script", "/script/moved");
  }

  @Test
  default void doesNotRetryPost() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS);

    assertThat(send("POST", getServer().stubResponses(UNAVAILABLE, OK)).status).isEqualTo(503);
    assertThat(getServer().getRequests()).hasSize(1);
  }

  @Test
  @AlsoRequires(AbortContract.class)
  default void doesNotResendPostAfterTimeout() throws Exception {
    warmUp();
    loadOutboundRule(SHORT_TIMEOUT + THREE_ATTEMPTS);

    assertIsTimeout(sendExpectingFailure("POST", getServer().stubResponses(HANG)));

    assertClientDisconnects();
    assertThat(getServer().getRequests()).hasSizeLessThan(2);
  }

  @Test
  default void sendsDroppedPostNoMoreOftenThanWithoutRetryRule() throws Exception {
    int sendCountWithoutRetry = countSendsOfDroppedRequest("POST", "limit = 1000/s");

    assertThat(countSendsOfDroppedRequest("POST", THREE_ATTEMPTS))
        .isBetween(1, sendCountWithoutRetry);
  }

  @Test
  default void doesNotMultiplyBuiltInRetries() throws Exception {
    int sendCountWithoutRetry = countSendsOfDroppedRequest("GET", "limit = 1000/s");

    assertThat(countSendsOfDroppedRequest("GET", THREE_ATTEMPTS))
        .isBetween(3, sendCountWithoutRetry + 2);
  }

  default int countSendsOfDroppedRequest(String method, String settings) throws Exception {
    warmUp();
    loadOutboundRule(settings);
    sendExpectingFailure(method, getServer().stubResponses(DROP));
    return getServer().getRequests().size();
  }

  @Test
  default void doesNotRetryPostWhenConnectToRedirectTargetFails() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS + "fallback { url = \"" + getServer().getUrl("") + "\" }");
    try (UnreachablePort deadPort = UnreachablePort.createNotListening()) {
      sendExpectingFailure(
          "POST", getServer().stubResponses(respondWith(303, "", "Location: " + getUrl(deadPort))));
    }

    assertThat(getServer().getRequests()).hasSize(1);
  }

  @Test
  default void neverResendsOneShotBody() throws Exception {
    loadOutboundRule("retry { attempts = 3, backoff = 1ms, idempotent = true }");

    assertThat(
            send(new ClientRequest("PUT", getServer().stubResponses(UNAVAILABLE, OK))
                    .withOneShotBody())
                .status)
        .isEqualTo(503);
    assertThat(getServer().getRequests())
        .map(RecordedRequest::body)
        .containsExactly(ClientRequest.BODY);
  }

  @Test
  default void retriesPostThatWasNeverSent() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS + "limit = 3/day");
    try (UnreachablePort deadPort = UnreachablePort.createNotListening()) {
      assertThat(sendExpectingFailure("POST", getUrl(deadPort)))
          .matches(failure -> failure.isConnectException && !failure.isRejection());
    }

    assertThat(isAdmitted("GET", "/ok")).as("a permit is left").isFalse();
  }

  @Test
  default void retriesPostDeclaredIdempotent() throws Exception {
    loadOutboundRule("retry { attempts = 3, backoff = 1ms, idempotent = true }");

    assertThat(send("POST", getServer().stubResponses(UNAVAILABLE, OK)).status).isEqualTo(200);
    assertThat(getServer().getRequests())
        .map(RecordedRequest::body)
        .containsExactly(ClientRequest.BODY, ClientRequest.BODY);
  }
}
