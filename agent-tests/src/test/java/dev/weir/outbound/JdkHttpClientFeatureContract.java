package dev.weir.outbound;

import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.harness.LoadGenerator.runInBackground;
import static dev.weir.outbound.StubResponse.OK;
import static dev.weir.outbound.StubResponse.respondWith;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.example.fixture.outbound.BodilessDeleteJdkClient;
import com.example.fixture.outbound.BodyHandling;
import com.example.fixture.outbound.ClientFailure;
import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.JdkBodyHandling;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests features specific to {@code java.net.http}: body handlers, interrupts and HTTP/2. */
abstract class JdkHttpClientFeatureContract extends ClientSuite {
  /**
   * Includes retries, because on an overloaded machine an attempt may time out before the headers
   * arrive.
   */
  private static final String TIMEOUT_WITH_RETRIES =
      "timeout = 400ms, retry { attempts = 10, backoff = 1ms }\n";

  private BodyHandling bodyHandling;

  JdkHttpClientFeatureContract(ClientSetup setup) {
    super(setup);
  }

  @BeforeEach
  void lookUpBodyHandling() throws Exception {
    bodyHandling = (BodyHandling) app.createRemoteClient(JdkBodyHandling.class.getName());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void bodyHandlerReceivesOnlyFinalResponse(boolean async) throws Exception {
    loadOutboundRule(THREE_ATTEMPTS);
    assertThat(bodyHandling.consumeBody(server.stubResponses(UNAVAILABLE, OK), async))
        .isEqualTo("answer 200");
    assertThat(bodyHandling.consumeBody(server.stubResponses(UNAVAILABLE), async))
        .isEqualTo("busy 503");

    loadOutboundRule(STATIC_FALLBACK);
    assertThat(bodyHandling.consumeBody(server.stubResponses(UNAVAILABLE), async))
        .isEqualTo("spare 203");
    assertThat(bodyHandling.streamBody(server.stubResponses(UNAVAILABLE), async, 0))
        .isEqualTo("spare");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void doesNotRetryOrFallBackAfterBodyIsPartlyConsumed(boolean async) throws Exception {
    loadOutboundRule(TIMEOUT_WITH_RETRIES + STATIC_FALLBACK);

    assertThat(bodyHandling.consumeBody(server.stubResponses(StubResponse.PARTIAL_BODY), async))
        .isEqualTo("part HttpTimeoutException");
    assertClientDisconnects();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void timeoutBoundsReadOfStreamedBody(boolean async) throws Exception {
    loadOutboundRule(TIMEOUT_WITH_RETRIES);

    assertThat(bodyHandling.streamBody(server.stubResponses(StubResponse.PARTIAL_BODY), async, 0))
        .isEqualTo("HttpTimeoutException");
    assertClientDisconnects();
  }

  @Test
  void retriesDeleteWithoutBodyPublisherOnlyIfItCouldNotConnect() throws Exception {
    String deleteClient = BodilessDeleteJdkClient.class.getName();
    loadOutboundRule(THREE_ATTEMPTS + "limit = 4/day");
    ClientRequest droppedRequest =
        new ClientRequest("DELETE", server.stubResponses(StubResponse.DROP));
    assertThrows(ClientFailure.class, () -> app.send(deleteClient, droppedRequest));
    assertThat(server.getRequests()).hasSize(1);

    try (UnreachablePort deadPort = UnreachablePort.createNotListening()) {
      ClientRequest unreachableRequest = new ClientRequest("DELETE", getUrl(deadPort));
      assertThat(
              assertThrows(ClientFailure.class, () -> app.send(deleteClient, unreachableRequest))
                  .isRejection())
          .isFalse();
    }
    assertThat(isAdmitted("GET", "/ok")).as("a permit is left").isFalse();
  }

  @Test
  void slowReaderDoesNotCauseReadTimeout() throws Exception {
    loadOutboundRule(TIMEOUT_WITH_RETRIES);
    String largeBody = "x".repeat(1 << 20);

    assertThat(
            bodyHandling
                .streamBody(server.stubResponses(respondWith(200, largeBody)), false, 900)
                .length())
        .isEqualTo(largeBody.length());
  }

  @Test
  void timeoutLeavesInterruptFlagClear() throws Exception {
    loadOutboundRule("timeout = 100ms");

    assertThat(bodyHandling.consumeBody(server.stubResponses(StubResponse.HANG), false))
        .isEqualTo(" HttpTimeoutException");
  }

  @Test
  void interruptedCallIsNotRetriedAndDoesNotFallBack() throws Exception {
    loadOutboundRule("timeout = 1h\n" + THREE_ATTEMPTS + STATIC_FALLBACK);
    String url = server.stubResponses(StubResponse.HANG, OK);
    var call = startBlockedCall(() -> bodyHandling.consumeBody(url, false));

    bodyHandling.interruptConsumer();

    assertThat(call.get()).isEqualTo(" InterruptedException");
    assertClientDisconnects();
    assertThat(server.getRequests()).hasSize(1);
  }

  @Test
  void http2TimeoutKeepsConnectionOpenForOtherCalls(@TempDir Path directory) throws Exception {
    try (var http2Server = new Http2StubServer(directory)) {
      loadSingleRule("outbound = \"127.0.0.1/never\", timeout = 200ms");
      assertThat(send("GET", http2Server.getUrl(Http2StubServer.IMMEDIATE_PATH)).status)
          .isEqualTo(200);
      var otherCall = runInBackground(() -> send("GET", http2Server.getUrl("/other")));
      waitUntil(() -> assertThat(http2Server.getClientPorts()).hasSize(2));

      assertIsTimeout(
          sendExpectingFailure("GET", http2Server.getUrl(Http2StubServer.HANGING_PATH)));
      http2Server.releaseAll();

      assertThat(otherCall.get().status).isEqualTo(200);
      assertThat(Set.copyOf(http2Server.getClientPorts())).as("connections").hasSize(1);
    }
  }

  @Test
  void logsOnceThatLastGoodIsUnsupportedWithAuthenticator() throws Exception {
    loadOutboundRule(LAST_GOOD_FALLBACK);

    send(
        new ClientRequest("GET", server.stubResponses(StubResponse.BASIC_AUTH))
            .withUsername("ann"));
    send(
        new ClientRequest("GET", server.stubResponses(StubResponse.BASIC_AUTH))
            .withUsername("ann"));

    waitUntil(() ->
        assertThat(log.getText())
            .containsOnlyOnce("last-good keeps nothing for a java.net.http client"));
  }
}
