package dev.weir.outbound;

import static com.example.fixture.outbound.Action.sendRequest;
import static com.example.fixture.outbound.Action.sleepFor;
import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.harness.LoadGenerator.runInBackground;
import static dev.weir.outbound.StubResponse.HANG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.example.fixture.outbound.Action;
import com.example.fixture.outbound.ClientFailure;
import com.example.fixture.outbound.ClientRequest;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;

/**
 * The contract of a client with {@code AbortCapability}: timeouts and deadlines, on the call itself
 * or on an enclosing method.
 */
interface AbortContract extends AdmissionContract {
  @Test
  default void timeoutAbortsUnansweredCallAndCountsAsFailure() throws Exception {
    warmUp();
    String name =
        loadOutboundRule(
            SHORT_TIMEOUT
                + "breaker { consecutive-failures = 1, open-for = 1h, max-open-for = 1h }");

    ClientFailure failure =
        sendExpectingFailure("GET", getServer().stubResponses(StubResponse.HANG));

    assertIsTimeout(failure);
    assertThat(failure).hasMessage("rule '" + name + "' stopped the call at its timeout of 150ms");
    assertClientDisconnects();
    assertThat(getServer().getRequests()).hasSizeLessThan(2);
    assertThat(isAdmitted("GET", "/ok")).isFalse();
  }

  @Test
  default void timeoutAbortsResponseWithEndlessHeader() throws Exception {
    warmUp();
    loadOutboundRule(SHORT_TIMEOUT);

    assertIsTimeout(
        sendExpectingFailure("GET", getServer().stubResponses(StubResponse.ENDLESS_HEADER)));

    assertClientDisconnects();
    assertThat(getServer().getRequests()).hasSizeLessThan(2);
  }

  @Test
  default void timeoutAbortsHungConnect() throws Exception {
    loadOutboundRule(SHORT_TIMEOUT);
    try (UnreachablePort deadPort = UnreachablePort.createWithFullBacklog()) {
      assertIsTimeout(sendExpectingFailure("GET", getUrl(deadPort)));
    }
  }

  @Test
  default void timeoutAbortsUnansweredHandshake() throws Exception {
    warmUp();
    loadOutboundRule(SHORT_TIMEOUT);
    try (var unresponsiveServer = new ServerSocket(0, 10, InetAddress.getLoopbackAddress())) {
      var connection = runInBackground(unresponsiveServer::accept);

      assertIsTimeout(
          sendExpectingFailure(
              "GET", "https://127.0.0.1:" + unresponsiveServer.getLocalPort() + "/"));

      // On an overloaded machine the call may time out before it connects.
      if (connection.isDone()) {
        try (Socket socket = connection.get()) {
          socket.setSoTimeout(20_000);
          socket.getInputStream().readAllBytes();
        } catch (SocketException e) {
          assertThat(e).hasMessageContaining("reset");
        }
      }
    }
  }

  @Test
  default void timeoutAbortsIncompleteBody() throws Exception {
    warmUp();
    loadOutboundRule(SHORT_TIMEOUT);

    assertIsTimeout(
        sendExpectingFailure("GET", getServer().stubResponses(StubResponse.PARTIAL_BODY)));

    assertClientDisconnects();
  }

  @Test
  default void timeoutNeverExtendsApplicationTimeout() throws Exception {
    loadOutboundRule("timeout = 1h");

    ClientFailure failure =
        sendExpectingFailure(
            new ClientRequest("GET", getServer().stubResponses(StubResponse.HANG))
                .withClientTimeout(100));

    assertIsTimeout(failure);
    assertThat(failure).hasMessageNotContaining("rule '");
  }

  @Test
  @AlsoRequires(FallbackContract.class)
  default void timeoutOfRemovedRuleDoesNotPersistOnPooledConnection() throws Exception {
    warmUp();
    loadOutboundRule(SHORT_TIMEOUT + "fallback { status = 200 }");
    assertThat(getStatus("/ok")).isEqualTo(200);
    loadOutboundRule("limit = 1000/s");

    var slowCall = startBlockedCall(() -> getStatus("/hold"));
    Thread.sleep(200);
    getLatch().releaseAll();

    assertThat(slowCall.get()).isEqualTo(200);
  }

  @Test
  default void deadlineBoundsCallWithoutMatchingRule() throws Exception {
    warmUp();
    loadDeadlineRule("150ms", "");
    ClientRequest request = new ClientRequest("GET", getServer().stubResponses(StubResponse.HANG));

    ClientFailure failure =
        assertThrows(
            ClientFailure.class, () -> getApp().sendAfterDelay(getClientName(), request, 0));

    if (!failure.isRejection()) {
      assertIsTimeout(failure);
    }
    assertThat(failure).hasMessageEndingWith("deadline of 150ms");
    assertClientDisconnects();
  }

  @Test
  @AlsoRequires(ReplayContract.class)
  default void propagatesRemainingDeadlineWithEachAttempt() throws Exception {
    loadDeadlineRule(
        "60s", "sender { outbound = \"127.0.0.1\", send-deadline = true, " + THREE_ATTEMPTS + "}");
    ClientRequest request =
        new ClientRequest(
            "GET",
            getServer().stubResponses(StubResponse.respondWith(503, "busy"), StubResponse.OK));

    assertThat(getApp().sendAfterDelay(getClientName(), request, 10).status).isEqualTo(200);
    assertThat(getServer().getRequests())
        .hasSize(2)
        .map(received -> Long.parseLong(received.getHeader("X-Deadline-Ms")))
        .allMatch(remainingMillis -> remainingMillis > 0 && remainingMillis <= 59_990);

    send("GET", getServer().stubResponses(StubResponse.OK));
    assertThat(getServer().getRequests().get(0).getHeader("X-Deadline-Ms")).isNull();
  }

  @Test
  default void injectedDelayCountsTowardTimeout() throws Exception {
    loadOutboundRule("timeout = 20ms, fault { delay = 30s, " + UNTIL_SETTING + " }");

    assertIsTimeout(sendExpectingFailure("GET", getServer().getUrl("/ok")));
    assertThat(getLatch().getEntryCount()).isZero();
  }

  @Test
  default void timedOutUploadDoesNotEndAsCompleteRequest() throws Exception {
    warmUp();
    loadOutboundRule(SHORT_TIMEOUT);

    sendExpectingFailure(
        new ClientRequest("PUT", getServer().stubResponses(HANG)).withBodyDelay(250));

    assertNoTruncatedBodyIsStored();
  }

  /** A complete request hangs at the server until the client closes its connection. */
  default void assertNoTruncatedBodyIsStored() throws Exception {
    // A later round trip gives the server time to read the end of the upload.
    warmUp();
    assertClientDisconnects();
    assertThat(getServer().getRequests()).map(RecordedRequest::body).isSubsetOf(ClientRequest.BODY);
  }

  @Test
  default void methodTimeoutAbortsHungCall() throws Exception {
    // On an overloaded machine the method may time out before its request is sent.
    waitUntil(() -> {
      warmUp();
      loadMethodRule(SHORT_TIMEOUT);
      Action get =
          sendRequest(new ClientRequest("GET", getServer().stubResponses(StubResponse.HANG)));
      assertThatThrownBy(() -> getApp().runActions(getClientName(), get))
          .isInstanceOfAny(ClientFailure.class, CompletionException.class);
      assertThat(getServer().getRequests()).isNotEmpty();
    });

    assertClientDisconnects();
    assertThat(getServer().getRequests()).hasSize(1);
  }

  @Test
  default void uploadOfTimedOutMethodDoesNotEndAsCompleteRequest() throws Exception {
    warmUp();
    loadMethodRule(SHORT_TIMEOUT);
    Action put =
        sendRequest(
            new ClientRequest("PUT", getServer().stubResponses(StubResponse.HANG))
                .withBodyDelay(250));

    assertThatThrownBy(() -> getApp().runActions(getClientName(), put))
        .isInstanceOfAny(ClientFailure.class, CompletionException.class);

    assertNoTruncatedBodyIsStored();
  }

  /** After the POST, the upload has a later time limit than the method that is interrupted. */
  @Test
  default void interruptedUploadAfterPostDoesNotEndAsCompleteRequest() throws Exception {
    warmUp();
    loadMethodRule(SHORT_TIMEOUT);
    Action post = sendRequest(new ClientRequest("POST", getServer().getUrl("/ok")));
    Action put =
        sendRequest(
            new ClientRequest("PUT", getServer().stubResponses(StubResponse.HANG))
                .withBodyDelay(250));

    assertThatThrownBy(() -> getApp().runActions(getClientName(), post, sleepFor(50), put))
        .isInstanceOfAny(ClientFailure.class, CompletionException.class);

    assertNoTruncatedBodyIsStored();
  }

  @Test
  default void deadlineRestartsForEachCallAfterPost() throws Exception {
    warmUp();
    loadMethodRule("deadline = 250ms");
    // On an overloaded machine one of the first two calls may itself exceed the deadline.
    waitUntil(() -> {
      String url = getServer().stubResponses(StubResponse.OK, StubResponse.OK, StubResponse.HANG);
      Action post = sendRequest(new ClientRequest("POST", url));
      Action get = sendRequest(new ClientRequest("GET", url));

      assertThatThrownBy(() -> getApp().runActions(getClientName(), post, sleepFor(300), get, get))
          .isInstanceOfSatisfying(ClientFailure.class, this::assertIsTimeout)
          .hasMessageEndingWith("deadline of 250ms");
      assertThat(getServer().getRequests())
          .map(RecordedRequest::method)
          .containsExactly("POST", "GET", "GET");
    });
    assertClientDisconnects();
  }
}
