package dev.weir.outbound;

import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.harness.Libraries.COMMON;
import static dev.weir.harness.LoadGenerator.countAdmitted;
import static dev.weir.outbound.ClientLibraries.APACHE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.example.fixture.outbound.ClientFailure;
import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.apache.Apache5;
import com.example.fixture.outbound.apache.ApacheFixtures;
import com.example.fixture.outbound.apache.AsyncApache5;
import com.example.fixture.outbound.apache.BlockedReactorApache5;
import com.example.fixture.outbound.apache.MinimalAsyncApache5;
import dev.weir.harness.Jdk;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests the cases in which HttpClient 5's asynchronous clients could leak a socket or bypass Weir.
 */
abstract class AsyncApache5FeatureContract extends ClientSuite {
  AsyncApache5FeatureContract() {
    super(ClientSetup.of(MinimalAsyncApache5.class, Jdk.JDK_25, COMMON, APACHE));
  }

  /**
   * Uses a dedicated JVM, because {@link ApacheFeatureContract} needs one in which no rule was
   * loaded.
   */
  @Override
  protected Object getSharingKey() {
    return null;
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "https"})
  void timeoutClosesSocketThatIsStillConnecting(String scheme) throws Exception {
    assertTimeoutsLeaveNoSocket(BlockedReactorApache5.class, scheme, 1);
  }

  @ParameterizedTest
  @ValueSource(classes = {AsyncApache5.class, MinimalAsyncApache5.class})
  void timeoutClosesSocketOfUnansweredHandshake(Class<?> clientClass) throws Exception {
    assertTimeoutsLeaveNoSocket(clientClass, "https", 2 * ApacheFixtures.MAX_CONNECTIONS_PER_HOST);
  }

  @Test
  void timeoutClosesConnectionReusedByMinimalClient() throws Exception {
    warmUp();
    loadOutboundRule(SHORT_TIMEOUT);

    assertIsTimeout(sendExpectingFailure("GET", server.stubResponses(StubResponse.HANG)));

    assertClientDisconnects();
  }

  @Test
  void callsBypassingMinimalClientExecuteAreUnguardedAndLoggedOnce() throws Exception {
    loadOutboundRule("limit = 0/s");

    for (String bypassMode : new String[] {"lease", "handler"}) {
      assertThat(
              isAdmitted(
                  new ClientRequest("GET", server.getUrl("/ok"))
                      .withHeader(MinimalAsyncApache5.ENTRY_POINT_HEADER, bypassMode)))
          .isTrue();
    }

    log.awaitEntry("on a minimal async client of Apache HttpClient 5 are not guarded");
    assertThat(isAdmitted("GET", "/ok")).isFalse();
  }

  @Test
  void blockingFacadeSendsItsBodyOnceAndRetriesRead() throws Exception {
    loadOutboundRule(THREE_ATTEMPTS);
    String clientName = Apache5.OverAsyncClient.class.getName();

    String url = server.stubResponses(StubResponse.respondWith(503, ""), StubResponse.OK);
    assertThat(app.send(clientName, new ClientRequest("PUT", url).withBody("order")).status)
        .isEqualTo(503);
    assertThat(server.getRequests()).map(RecordedRequest::body).containsExactly("order");

    url = server.stubResponses(StubResponse.respondWith(503, ""), StubResponse.OK);
    assertThat(app.send(clientName, new ClientRequest("GET", url)).status).isEqualTo(200);
  }

  @Test
  void backupRequestKeepsRedirectsDisabled() throws Exception {
    try (StubServer backup = createServer()) {
      loadOutboundRule(formatBackupFallback(backup) + "limit = 0/s");
      backup.stubResponses(StubResponse.respondWith(302, "", "Location: " + server.getUrl("/ok")));
      ClientRequest request = new ClientRequest("GET", server.stubResponses(StubResponse.OK));

      assertThat(app.send(AsyncApache5.RedirectsDisabled.class.getName(), request).status)
          .isEqualTo(302);
      assertThat(latch.getEntryCount()).as("requests at both servers").isEqualTo(1);
    }
  }

  private void assertTimeoutsLeaveNoSocket(Class<?> clientClass, String scheme, int callCount)
      throws Exception {
    loadOutboundRule(SHORT_TIMEOUT);
    try (var unresponsiveServer = new ServerSocket(0, 200, InetAddress.getLoopbackAddress())) {
      unresponsiveServer.setSoTimeout(100);
      var request =
          new ClientRequest(
              "GET", scheme + "://127.0.0.1:" + unresponsiveServer.getLocalPort() + "/");
      // On an overloaded machine the call may time out before any socket is opened.
      waitUntil(() -> {
        assertThat(countAdmitted(callCount, () -> isCallTimedOut(clientClass, request)))
            .isEqualTo(callCount);
        assertThat(countClosedConnections(unresponsiveServer)).isPositive();
      });
    }
  }

  private boolean isCallTimedOut(Class<?> clientClass, ClientRequest request) {
    return assertThrows(ClientFailure.class, () -> app.send(clientClass.getName(), request))
        .isTimeout;
  }

  /**
   * Accepts all pending connections and returns their count. Throws if the client keeps one open.
   */
  private static int countClosedConnections(ServerSocket listener) throws IOException {
    for (int closedCount = 0; ; closedCount++) {
      Socket socket;
      try {
        socket = listener.accept();
      } catch (SocketTimeoutException e) {
        // No connection is pending.
        return closedCount;
      }
      try (socket) {
        socket.setSoTimeout(20_000);
        socket.getInputStream().readAllBytes();
      } catch (SocketException e) {
        // A connection reset also counts as closed.
      }
    }
  }
}
