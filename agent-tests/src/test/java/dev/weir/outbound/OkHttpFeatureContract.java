package dev.weir.outbound;

import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.outbound.StubResponse.HANG;
import static dev.weir.outbound.StubResponse.OK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.example.fixture.RemoteFuture;
import com.example.fixture.outbound.AsyncOkHttp;
import com.example.fixture.outbound.BlockingOkHttp;
import com.example.fixture.outbound.ClientFailure;
import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.ClientResponse;
import com.example.fixture.outbound.OkHttpVariants;
import dev.weir.harness.Jdk;
import dev.weir.harness.Libraries;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import okio.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests features specific to OkHttp: interceptors, a call that outlives an attempt, and HTTP/2. */
abstract class OkHttpFeatureContract extends ClientSuite {
  private static final String WEB_SOCKET_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

  OkHttpFeatureContract(Jdk jdk, Libraries library) {
    super(ClientSetup.of(AsyncOkHttp.class, jdk, library).withTls());
  }

  @Test
  void rulesMatchInterceptedRequestAndInterceptorsSeeOneOutcome() throws Exception {
    loadSingleRule("outbound = \"127.0.0.1/script\"\n" + THREE_ATTEMPTS + STATIC_FALLBACK);
    ClientRequest request =
        new ClientRequest("GET", server.getUrl("/name"))
            .withHeader("X-At", server.stubResponses(UNAVAILABLE));

    ClientResponse response = sendWithClient(OkHttpVariants.ServiceDiscovery.class, request);

    assertThat(response.body).isEqualTo("spare");
    assertThat(response.getHeader("X-Runs")).isEqualTo("1");
    assertThat(server.getRequests()).hasSize(3);
  }

  @Test
  void timeoutDoesNotCancelCall() throws Exception {
    loadOutboundRule("timeout = 100ms\n" + STATIC_FALLBACK);

    assertThat(send("GET", server.stubResponses(HANG)).getHeader("X-Cancelled")).isEqualTo("false");
  }

  @Test
  void timeoutDoesNotRestartForEachAddress() throws Exception {
    loadOutboundRule("timeout = 100ms");
    try (UnreachablePort deadPort = UnreachablePort.createWithFullBacklog()) {
      ClientRequest request = new ClientRequest("GET", getUrl(deadPort));
      assertIsTimeout(
          sendWithClientExpectingFailure(OkHttpVariants.MultipleAddresses.class, request));
    }
  }

  @Test
  void cancelEndsPermitWaitAndBackoff() throws Exception {
    loadOutboundRule(
        "concurrency { max = 1, wait = forever }, retry { backoff = 1h, max-backoff = 1h }");
    RemoteFuture callInBackoff =
        app.start(clientName, new ClientRequest("GET", server.stubResponses(UNAVAILABLE)));
    awaitEntryCount(1);
    var blockedCall = startBlockedCall(() -> getStatus("/hold"));
    RemoteFuture waitingCall =
        app.start(clientName, new ClientRequest("GET", server.getUrl("/ok")));

    for (RemoteFuture call : List.of(callInBackoff, waitingCall)) {
      call.cancel();
      assertThat(assertThrows(ClientFailure.class, call::join)).hasMessage("Canceled");
    }

    latch.releaseAll();
    assertThat(blockedCall.get()).isEqualTo(200);
    assertThat(latch.getEntryCount()).isEqualTo(2);
  }

  @Test
  void applicationCallTimeoutEndsRetriesAndCountsAsFailure() throws Exception {
    warmUp();
    loadOutboundRule(
        "breaker { consecutive-failures = 1, open-for = 1h, max-open-for = 1h }\n"
            + THREE_ATTEMPTS);
    ClientRequest request = new ClientRequest("GET", server.stubResponses(HANG));

    assertThat(sendWithClientExpectingFailure(OkHttpVariants.WithCallTimeout.class, request))
        .hasMessage("timeout");

    assertThat(server.getRequests()).hasSizeLessThan(2);
    assertThat(isAdmitted("GET", "/ok")).isFalse();
  }

  @Test
  void applicationCallTimeoutEndsPermitWait() throws Exception {
    loadOutboundRule("concurrency { max = 1, wait = forever }");
    var blockedCall = startBlockedCall(() -> getStatus("/hold"));
    ClientRequest request = new ClientRequest("GET", server.getUrl("/ok"));

    assertThat(sendWithClientExpectingFailure(OkHttpVariants.WithCallTimeout.class, request))
        .hasMessage("timeout");

    latch.releaseAll();
    assertThat(blockedCall.get()).isEqualTo(200);
  }

  @Test
  void retriesAuthenticatorException() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS);
    ClientRequest request = new ClientRequest("GET", server.stubResponses(StubResponse.BASIC_AUTH));

    assertThat(sendWithClientExpectingFailure(OkHttpVariants.FailingAuthenticator.class, request))
        .hasMessage("no token");
    assertThat(server.getRequests()).hasSize(3);
  }

  @Test
  void lastGoodIsolatesUsersByInterceptorHeaders() throws Exception {
    loadOutboundRule(LAST_GOOD_FALLBACK);
    String url = server.stubResponses(OK, UNAVAILABLE) + "?" + UUID.randomUUID();

    assertThat(
            fetchBodiesAsUsers(OkHttpVariants.SigningInterceptor.class, url, "ann", "bob", "ann"))
        .containsExactly("answer", "busy", "answer");
  }

  @Test
  void lastGoodDoesNotCacheWithNetworkInterceptor() throws Exception {
    loadOutboundRule(LAST_GOOD_FALLBACK);
    String url = server.stubResponses(OK, UNAVAILABLE) + "?" + UUID.randomUUID();

    assertThat(
            fetchBodiesAsUsers(OkHttpVariants.SigningNetworkInterceptor.class, url, "ann", "bob"))
        .containsExactly("answer", "busy");
    log.awaitEntry("last-good keeps nothing for an OkHttp client with the network interceptor");
  }

  @Test
  void lastGoodServesSameCookieStoreButNotClientWithOtherKeys() throws Exception {
    loadOutboundRule(LAST_GOOD_FALLBACK);
    ClientRequest request =
        new ClientRequest("GET", server.stubResponses(OK, UNAVAILABLE) + "?" + UUID.randomUUID())
            .withSession("ann");

    assertThat(send(request).body).isEqualTo("answer");
    assertThat(send(request).body).isEqualTo("answer");
    assertThat(sendWithClient(BlockingOkHttp.class, request).body).isEqualTo("busy");
  }

  @Test
  void enqueuedCallInheritsInboundRequestContext() throws Exception {
    loadRulesText(
        """
        exempt = ["/reports/health"]
        rules {
          reports { outbound = "127.0.0.1/ok", when { inbound = "/reports/**" }, limit = 0/s
            fallback { status = 203 } }
        }\
        """);

    assertThat(List.of("/reports/1", "/reports/health", "/other"))
        .map(path -> new ClientRequest("GET", server.getUrl("/ok")).withHeader("X-Serving", path))
        .map(
            request -> sendWithClient(OkHttpVariants.EnqueueInInboundRequest.class, request).status)
        .containsExactly(203, 200, 200);
  }

  @Test
  void timeoutResetsOnlyOneHttp2Stream(@TempDir Path directory) throws Exception {
    String http2ClientName = OkHttpVariants.Http2.class.getName();
    loadSingleRule("outbound = \"127.0.0.1/never\", timeout = 300ms");
    try (Http2StubServer upstream = new Http2StubServer(directory)) {
      RemoteFuture otherCall =
          app.start(http2ClientName, new ClientRequest("GET", upstream.getUrl("/blocked")));
      waitUntil(() -> assertThat(upstream.getClientPorts()).hasSize(1));

      ClientRequest timedRequest =
          new ClientRequest("GET", upstream.getUrl(Http2StubServer.HANGING_PATH));
      assertIsTimeout(sendWithClientExpectingFailure(OkHttpVariants.Http2.class, timedRequest));

      upstream.releaseAll();
      assertThat(((ClientResponse) otherCall.join()).status).isEqualTo(200);
      ClientRequest nextRequest = new ClientRequest("GET", upstream.getUrl("/next"));
      assertThat(((ClientResponse) app.start(http2ClientName, nextRequest).join()).status)
          .isEqualTo(200);
      assertThat(upstream.getClientPorts()).containsOnly(upstream.getClientPorts().get(0));
      assertThat(upstream.getClientPorts()).hasSizeLessThan(4);
    }
  }

  @Test
  void retriesWebSocketHandshakeAndAllowsIdleConnection() throws Exception {
    loadOutboundRule("timeout = 1s, retry { attempts = 10, backoff = 1ms }");
    ClientRequest request =
        new ClientRequest("GET", server.stubResponses(UNAVAILABLE, acceptWebSocket(1300)));

    assertThat(sendWithClient(OkHttpVariants.WebSocketReader.class, request).body).isEqualTo("hi");
  }

  @Test
  void closesAcceptedWebSocketBeforeSendingToBackup() throws Exception {
    try (StubServer backup = createServer()) {
      loadOutboundRule(
          "failure { headers { X-Degraded = \"*\" } }, fallback { url = \"%s\" }"
              .formatted(backup.getUrl("")));
      backup.stubResponses(acceptWebSocket(0));
      StubResponse degradedResponse =
          (request, socket) -> {
            writeWebSocketHandshake(request, socket, "X-Degraded: yes\r\n");
            HANG.respond(request, socket);
          };
      ClientRequest request = new ClientRequest("GET", server.stubResponses(degradedResponse));

      assertThat(sendWithClient(OkHttpVariants.WebSocketReader.class, request).body)
          .isEqualTo("hi");
      assertClientDisconnects();
    }
  }

  /** Accepts a WebSocket, and sends the message "hi" after {@code delayMillis}. */
  private static StubResponse acceptWebSocket(long delayMillis) {
    return (request, socket) -> {
      writeWebSocketHandshake(request, socket, "");
      assertDoesNotThrow(() -> Thread.sleep(delayMillis));
      socket.getOutputStream().write(new byte[] {(byte) 0x81, 2, 'h', 'i'});
    };
  }

  private static void writeWebSocketHandshake(
      RecordedRequest request, Socket socket, String headerLines) throws IOException {
    String acceptKey =
        ByteString.encodeUtf8(request.getHeader("Sec-WebSocket-Key") + WEB_SOCKET_GUID)
            .sha1()
            .base64();
    String upgrade = "HTTP/1.1 101 \r\nConnection: Upgrade\r\nUpgrade: websocket\r\n";
    StubResponse.writeText(
        socket, upgrade + headerLines + "Sec-WebSocket-Accept: " + acceptKey + "\r\n\r\n");
  }

  private List<String> fetchBodiesAsUsers(Class<?> clientClass, String url, String... users)
      throws Exception {
    var bodies = new ArrayList<String>();
    for (String user : users) {
      bodies.add(
          sendWithClient(clientClass, new ClientRequest("GET", url).withUsername(user)).body);
    }
    return bodies;
  }

  private ClientResponse sendWithClient(Class<?> clientClass, ClientRequest request)
      throws Exception {
    return app.send(clientClass.getName(), request);
  }

  private ClientFailure sendWithClientExpectingFailure(
      Class<?> clientClass, ClientRequest request) {
    return assertThrows(ClientFailure.class, () -> sendWithClient(clientClass, request));
  }
}
