package dev.weir.outbound;

import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.harness.LoadGenerator.countAdmitted;
import static dev.weir.harness.LoadGenerator.runInBackground;
import static dev.weir.outbound.StubResponse.DROP;
import static dev.weir.outbound.StubResponse.HANG;
import static dev.weir.outbound.StubResponse.OK;
import static dev.weir.outbound.StubResponse.respondWith;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.example.fixture.RemoteFuture;
import com.example.fixture.outbound.ClientFailure;
import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.ClientResponse;
import com.example.fixture.outbound.Outbound;
import com.example.fixture.outbound.apache.Apache4;
import com.example.fixture.outbound.apache.Apache5;
import com.example.fixture.outbound.apache.ApacheFixtures;
import com.example.fixture.outbound.apache.AsyncApache4;
import com.example.fixture.outbound.apache.AsyncApache5;
import com.example.fixture.outbound.apache.MinimalAsyncApache5;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests features specific to Apache's clients: bounded pools, aborts and built-in retries. */
abstract class ApacheFeatureContract extends ApacheSuite {
  /**
   * The equivalent test in {@link AdmissionContract} covers only the first client in a shared JVM.
   */
  @Test
  @Order(1)
  void firstRuleAppliesToEachClientAlreadyInUse() throws Exception {
    for (Class<?> clientClass : ALL_CLIENTS) {
      assertThat(sendGet(clientClass, server.getUrl("/ok")).status).isEqualTo(200);
    }

    loadOutboundRule(SHORT_TIMEOUT);

    for (Class<?> clientClass : ALL_CLIENTS) {
      assertIsTimeout(sendGetExpectingFailure(clientClass, server.stubResponses(HANG)));
      assertClientDisconnects();
    }
  }

  @ParameterizedTest
  @FieldSource("ALL_CLIENTS")
  void timeoutEndsPoolWaitWithoutLeakingConnection(Class<?> clientClass) throws Exception {
    loadSingleRule(
        "outbound = \"127.0.0.1/script\", timeout = 30ms\n"
            + THREE_ATTEMPTS
            + STATIC_FALLBACK
            + "fallback.on-writes = true");
    String failingUrl = server.stubResponses(UNAVAILABLE, HANG, UNAVAILABLE);
    assertThat(sendGet(clientClass, failingUrl).status).isEqualTo(203);
    assertClientDisconnects();

    // If the pool wait in the first round leaked a connection, the second round would exhaust the
    // pool.
    for (int round = 0; round < 2; round++) {
      latch.reset();
      List<Future<ClientResponse>> blockedCalls = new ArrayList<>();
      for (int i = 0; i < ApacheFixtures.MAX_CONNECTIONS_PER_HOST; i++) {
        blockedCalls.add(startBlockedCall(() -> sendGet(clientClass, server.getUrl("/hold"))));
      }
      assertThat(
              app.send(clientClass.getName(), new ClientRequest("POST", server.stubResponses(OK)))
                  .status)
          .isEqualTo(203);
      latch.releaseAll();
      for (Future<ClientResponse> blockedCall : blockedCalls) {
        assertThat(blockedCall.get().status).isEqualTo(200);
      }
      assertThat(server.getRequests()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(classes = {AsyncApache4.class, AsyncApache4.OpaquePool.class})
  void timeoutsDuringConnectDoNotLeakAsyncV4PoolCapacity(Class<?> clientClass) throws Exception {
    String url = server.stubResponses(HANG);
    for (int timeoutMillis = 1; timeoutMillis <= 4; timeoutMillis++) {
      loadOutboundRule(STATIC_FALLBACK + "timeout = " + timeoutMillis + "ms");
      assertThat(countAdmitted(100, () -> sendGet(clientClass, url).status == 203)).isEqualTo(100);
    }
    assertClientDisconnects();

    loadOutboundRule("limit = 1000/s");
    List<Future<ClientResponse>> blockedCalls = new ArrayList<>();
    for (int i = 0; i < ApacheFixtures.MAX_CONNECTIONS_PER_HOST; i++) {
      blockedCalls.add(startBlockedCall(() -> sendGet(clientClass, server.getUrl("/hold"))));
    }
    latch.releaseAll();
    for (Future<ClientResponse> blockedCall : blockedCalls) {
      assertThat(blockedCall.get().status).isEqualTo(200);
    }
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        Apache4.Minimal.class,
        Apache5.Minimal.class,
        AsyncApache4.Minimal.class,
        MinimalAsyncApache5.class
      })
  void appliesTimeoutRetryAndFallbackToMinimalClient(Class<?> clientClass) throws Exception {
    loadOutboundRule("timeout = 300ms, retry { attempts = 10, backoff = 1ms }");
    assertThat(sendGet(clientClass, server.stubResponses(HANG, UNAVAILABLE, OK)).body)
        .isEqualTo("answer");
    if (clientClass == MinimalAsyncApache5.class) {
      log.awaitEntry("does not show whether a request was sent");
    }
    assertClientDisconnects();

    loadOutboundRule(STATIC_FALLBACK + "limit = 0/s");

    assertThat(sendGet(clientClass, server.getUrl("/ok")).body).isEqualTo("spare");
  }

  @ParameterizedTest
  @FieldSource("ALL_CLIENTS")
  void timeoutAbortsUnreadUpload(Class<?> clientClass) throws Exception {
    loadOutboundRule("timeout = 500ms");

    assertIsTimeout(sendUnreadUploadExpectingFailure(app, clientClass));
  }

  /** Uses TLS, where closing a socket may block until a concurrent write returns. */
  static ClientFailure sendUnreadUploadExpectingFailure(Outbound app, Class<?> clientClass)
      throws Exception {
    var socketFactory = TestCertificate.SERVER_CONTEXT.getServerSocketFactory();
    try (var nonReadingServer =
        socketFactory.createServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Future<Socket> accepted =
          runInBackground(() -> {
            Socket socket = nonReadingServer.accept();
            try {
              ((SSLSocket) socket).startHandshake();
            } catch (IOException e) {
              // On an overloaded machine the call may time out during the handshake.
              socket.close();
            }
            return socket;
          });
      ClientRequest upload =
          new ClientRequest("POST", "https://127.0.0.1:" + nonReadingServer.getLocalPort() + "/")
              .withHeader(ApacheFixtures.BODY_BYTES_HEADER, "20000000");
      ClientFailure failure =
          assertThrows(ClientFailure.class, () -> app.send(clientClass.getName(), upload));
      if (accepted.isDone()) {
        accepted.get().close();
      }
      return failure;
    }
  }

  @ParameterizedTest
  @ValueSource(classes = {Apache4.PlainRequests.class, Apache5.PlainRequests.class})
  void appliesTimeoutAndRetryToNonAbortableRequest(Class<?> clientClass) throws Exception {
    loadOutboundRule("timeout = 300ms, retry { attempts = 10, backoff = 1ms }");

    assertThat(sendGet(clientClass, server.stubResponses(HANG, UNAVAILABLE, OK)).body)
        .isEqualTo("answer");
    assertClientDisconnects();
  }

  @Test
  void unconditionalRetryHandlerDoesNotResendTimedOutPostOrMultiplyRetries() throws Exception {
    loadOutboundRule(SHORT_TIMEOUT);
    ClientRequest post = new ClientRequest("POST", server.stubResponses(HANG));
    assertIsTimeout(
        assertThrows(
            ClientFailure.class, () -> app.send(Apache4.AlwaysRetrying.class.getName(), post)));
    assertClientDisconnects();
    assertThat(server.getRequests()).hasSizeLessThan(2);

    loadOutboundRule(THREE_ATTEMPTS);
    sendGetExpectingFailure(Apache4.AlwaysRetrying.class, server.stubResponses(DROP));

    assertThat(server.getRequests()).hasSize(4 + 1 + 1);
  }

  @ParameterizedTest
  @ValueSource(classes = {Apache5.DefaultRetries.class, AsyncApache5.DefaultRetries.class})
  void builtInStatusRetryIsBoundedByTimeoutAndNotMultiplied(Class<?> clientClass) throws Exception {
    loadOutboundRule(THREE_ATTEMPTS);
    assertThat(sendGet(clientClass, server.stubResponses(UNAVAILABLE)).status).isEqualTo(503);
    assertThat(server.getRequests()).hasSize(2 + 1 + 1);

    loadOutboundRule(SHORT_TIMEOUT);

    assertIsTimeout(
        sendGetExpectingFailure(
            clientClass, server.stubResponses(respondWith(503, "later", "Retry-After: 3600"))));
    assertThat(server.getRequests()).hasSizeLessThan(2);
  }

  @Test
  void abortingRequestEndsBackoff() throws Exception {
    loadOutboundRule("retry { backoff = 1h, max-backoff = 1h }\n" + STATIC_FALLBACK);
    RemoteFuture call =
        app.start(
            Apache4.Aborting.class.getName(),
            new ClientRequest("GET", server.stubResponses(UNAVAILABLE)));
    awaitEntryCount(1);

    call.cancel();

    waitUntil(() -> assertThat(call.isDone()).isTrue());
    assertThat(server.getRequests()).hasSize(1);
  }

  @Test
  void sendsAsyncRequestAsSubmitted() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS + "fault { delay = 20ms, until = \"2999-01-01T00:00:00Z\" }");
    ClientRequest request =
        new ClientRequest("GET", server.stubResponses(UNAVAILABLE, OK)).withHeader("X-User", "ann");

    app.send(AsyncApache4.RequestMutating.class.getName(), request);

    assertThat(server.getRequests()).map(r -> r.getHeader("X-User")).containsExactly("ann", "ann");
  }
}
