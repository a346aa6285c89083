package dev.weir.outbound;

import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.outbound.StubResponse.OK;
import static dev.weir.outbound.StubResponse.respondWith;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.fixture.outbound.Action;
import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.SteppedClient;
import java.io.FileNotFoundException;
import java.net.ConnectException;
import java.net.HttpRetryException;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Extends the outbound contract for {@code HttpURLConnection}, where one call consists of several
 * method invocations.
 */
abstract class UrlConnectionContract extends ClientContract {
  private SteppedClient connection;

  UrlConnectionContract(ClientSetup setup) {
    super(setup);
  }

  private void openConnection(String method, String url) throws Exception {
    openConnection(new ClientRequest(method, url));
  }

  private void openConnection(ClientRequest request) throws Exception {
    connection = (SteppedClient) app.createRemoteClient(clientName);
    connection.open(request);
  }

  @Test
  void guardsConnectionOpenedBeforeRuleWasLoaded() throws Exception {
    openConnection("GET", server.stubResponses(UNAVAILABLE, OK));

    loadOutboundRule(THREE_ATTEMPTS);

    assertThat(connection.getResponseCode()).isEqualTo(200);
  }

  @Test
  void retriedConnectionRetainsNoStateOfFirstResponse() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS + "timeout = 1h");
    openConnection(
        "GET",
        server.stubResponses(
            UNAVAILABLE, respondWith(200, "fine", "X-Try: 2", "Content-Type: text/x-any")));

    assertThat(connection.describeGetters().lines())
        .containsExactly(
            "code 200",
            "message Reason200",
            "line HTTP/1.1 200 Reason200",
            "length 4",
            "type text/x-any",
            "try [2]",
            "busy null",
            "timeouts 0 0",
            "error ");
    assertThat(connection.readContent()).isEqualTo("fine");
    assertThat(server.getRequests()).hasSize(2);
  }

  @Test
  void allGettersReflectFallback() throws Exception {
    loadOutboundRule(STATIC_FALLBACK);
    openConnection("GET", server.stubResponses(UNAVAILABLE));

    assertThat(connection.describeGetters().lines())
        .contains("code 203", "line HTTP/1.1 203 Fallback", "length 5", "try [spare]")
        .contains("message Fallback", "busy null", "error ");
    assertThat(connection.readContent()).isEqualTo("spare");
    assertThat(server.getRequests()).hasSize(1);
  }

  @Test
  void errorFallbackThrowsSameExceptionAsClient() throws Exception {
    loadOutboundRule("limit = 0/s, fallback { status = 404, body = gone }");
    openConnection("GET", server.getUrl("/ok"));

    assertThatThrownBy(connection::readBody).isInstanceOf(FileNotFoundException.class);
    assertThat(connection.describeGetters().lines()).contains("code 404", "length 4", "error gone");
  }

  @Test
  void rethrowsTimeoutOnLaterUseOfConnection() throws Exception {
    warmUp();
    loadOutboundRule(SHORT_TIMEOUT);
    openConnection("GET", server.stubResponses(StubResponse.ENDLESS_HEADER, OK));

    assertThatThrownBy(connection::getResponseCode).isInstanceOf(SocketTimeoutException.class);
    assertThatThrownBy(connection::describeGetters).isInstanceOf(SocketTimeoutException.class);
    assertThatThrownBy(connection::readBody).isInstanceOf(SocketTimeoutException.class);
    assertThat(server.getRequests()).hasSizeLessThan(2);
  }

  @Test
  void connectOpensSocketWithoutSendingRequest() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS + "timeout = 1h");
    openConnection("GET", server.stubResponses(OK));

    connection.connect();

    waitUntil(() -> assertThat(server.getOpenConnectionCount()).isEqualTo(1));
    if (setup.tls()) {
      assertThat(connection.getCipherSuite()).startsWith("TLS_");
    }
    assertThat(server.getRequests()).isEmpty();
    assertThat(connection.readBody()).isEqualTo("answer");
  }

  @Test
  void countsConnectAfterFailedConnectAsNewCall() throws Exception {
    loadOutboundRule("timeout = 1h, limit = 2/day");
    try (UnreachablePort deadPort = UnreachablePort.createNotListening()) {
      openConnection("GET", getUrl(deadPort));

      assertThatThrownBy(connection::connect).hasMessageNotContaining("rule '");
      assertThatThrownBy(connection::connect).hasMessageNotContaining("rule '");
      assertThatThrownBy(connection::connect).hasMessageContaining("rejected the call");
    }
  }

  @Test
  void retrySendsPostOnceIfItTimedOutBeforeSending() throws Exception {
    warmUp();
    loadOutboundRule("timeout = 400ms, retry { attempts = 10, backoff = 1ms }");
    openConnection("POST", server.stubResponses(OK));
    connection.write(3);
    waitUntil(() -> assertThat(server.getOpenConnectionCount()).isZero());

    assertThat(connection.getResponseCode()).isEqualTo(200);
    assertThat(server.getRequests()).map(received -> received.body().length()).containsExactly(3);
  }

  @Test
  void timeoutAbortsUnreadUpload() throws Exception {
    warmUp();
    loadOutboundRule(SHORT_TIMEOUT);
    openConnection(
        new ClientRequest("POST", server.getUrl(StubServer.UNREAD_BODY_PATH)).withOneShotBody());

    assertThatThrownBy(() -> connection.write(Integer.MAX_VALUE))
        .isInstanceOf(SocketTimeoutException.class)
        .hasMessageEndingWith("timeout of 150ms");
    assertThatThrownBy(connection::getResponseCode).isInstanceOf(SocketTimeoutException.class);
  }

  @Test
  void fallbackAppliesToTimedOutUploadUnderOptIn() throws Exception {
    warmUp();
    loadOutboundRule(SHORT_TIMEOUT + STATIC_FALLBACK + "fallback.on-writes = true");
    openConnection(
        new ClientRequest("PUT", server.getUrl(StubServer.UNREAD_BODY_PATH)).withOneShotBody());

    connection.write(Integer.MAX_VALUE);

    assertThat(connection.readBody()).isEqualTo("spare");
  }

  @Test
  void methodTimeoutDoesNotApplyToConnectionThatOutlivesMethod() throws Exception {
    warmUp();
    loadMethodRule("timeout = 1h");
    connection =
        (SteppedClient)
            app.runActions(
                clientName,
                Action.connectRequest(new ClientRequest("GET", server.getUrl("/hold"))));

    var bodyFuture = startBlockedCall(connection::readBody);
    Thread.sleep(50);
    latch.releaseAll();

    assertThat(bodyFuture.get()).isEqualTo("answer");
  }

  @Test
  void doesNotCountAuthChallengeToStreamedRequestAsFailure() throws Exception {
    for (String extraSettings : List.of("", "timeout = 1h")) {
      loadOutboundRule("breaker { consecutive-failures = 1 }\n" + extraSettings);
      openConnection(
          new ClientRequest("POST", server.stubResponses(StubResponse.BASIC_AUTH))
              .withOneShotBody());
      connection.write(3);

      assertThatThrownBy(connection::readBody).isInstanceOf(HttpRetryException.class);
      assertThat(connection.getResponseCode()).isEqualTo(401);
      assertThat(getStatus("/ok")).isEqualTo(200);
    }
  }

  @Test
  void disconnectedCallIsNotRetriedAndDoesNotFallBack() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS + STATIC_FALLBACK + "concurrency = 1");
    openConnection("GET", server.stubResponses(StubResponse.HANG, OK));
    var bodyFuture = startBlockedCall(connection::readBody);

    connection.disconnect();

    assertThatThrownBy(bodyFuture::get).isInstanceOf(ExecutionException.class);
    assertThat(server.getRequests()).hasSize(1);
    assertThat(getStatus("/ok")).as("not rejected").isEqualTo(200);
  }

  @Test
  void lastGoodServesRequestWithSameCookies() throws Exception {
    loadOutboundRule(LAST_GOOD_FALLBACK);
    ClientRequest request =
        new ClientRequest("GET", stubUniqueUrl(OK, UNAVAILABLE)).withSession("ann");
    send(request);

    assertThat(send(request).body).isEqualTo("answer");
  }

  @Test
  void rethrowsRejectionOnLaterUseOfConnection() throws Exception {
    loadOutboundRule("concurrency = 1");
    var blockedCall = startBlockedCall(() -> getStatus("/hold"));
    openConnection("GET", server.getUrl("/ok"));
    assertThatThrownBy(connection::connect).isInstanceOf(ConnectException.class);
    latch.releaseAll();
    assertThat(blockedCall.get()).isEqualTo(200);

    assertThatThrownBy(connection::getResponseCode).isInstanceOf(ConnectException.class);
    assertThatThrownBy(connection::readBody).isInstanceOf(ConnectException.class);
    assertThat(latch.getEntryCount()).isEqualTo(1);
  }

  @Test
  void countsAllOperationsOnConnectionAsOneCall() throws Exception {
    loadOutboundRule("limit = 2/day");

    openConnection("GET", server.getUrl("/ok"));
    connection.connect();
    connection.connect();

    assertThat(connection.getResponseCode()).isEqualTo(200);
    assertThat(connection.readBody()).isEqualTo("answer");
    assertThat(isAdmitted("GET", "/ok")).isTrue();
    assertThat(isAdmitted("GET", "/ok")).isFalse();
  }

  @Test
  void doesNotCountThrownClientErrorAsFailure() throws Exception {
    loadOutboundRule("breaker { consecutive-failures = 1 }");

    openConnection("GET", server.getUrl("/status/403"));

    assertThatThrownBy(connection::readBody).hasMessageContaining("403");
    assertThat(connection.getResponseCode()).isEqualTo(403);
    assertThat(getStatus("/ok")).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "timeout = 1h"})
  void disconnectReleasesPermit(String extraSettings) throws Exception {
    connectAndAcquireOnlyPermit(extraSettings);

    connection.disconnect();

    assertThat(getStatus("/ok")).isEqualTo(200);
    assertOnePermitIsFree();
  }

  /** Takes 5 seconds and does not depend on the JDK, so not every subclass calls it. */
  void assertUnreadConnectionReleasesPermitOnce(String extraSettings) throws Exception {
    connectAndAcquireOnlyPermit(extraSettings);

    waitUntil(() -> assertThat(isAdmitted("GET", "/ok")).isTrue());
    connection.disconnect();

    assertOnePermitIsFree();
  }

  private void connectAndAcquireOnlyPermit(String extraSettings) throws Exception {
    loadOutboundRule("concurrency = 1\n" + extraSettings);
    openConnection("GET", server.getUrl("/ok"));
    connection.connect();
    assertThat(isAdmitted("GET", "/ok")).isFalse();
  }
}
