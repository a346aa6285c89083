package dev.weir.outbound;

import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.outbound.StubResponse.respondWith;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.example.fixture.LatchControl;
import com.example.fixture.outbound.ClientFailure;
import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.ClientResponse;
import com.example.fixture.outbound.Outbound;
import com.example.fixture.outbound.OutboundApp;
import dev.weir.harness.ProcessOutput;
import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;

/**
 * The operations with which a contract drives the client under test. {@link ClientSuite} implements
 * it.
 */
interface ClientDriver {
  /** A retry setting with negligible backoff. */
  String THREE_ATTEMPTS = "retry { attempts = 3, backoff = 1ms }\n";

  String SHORT_TIMEOUT = "timeout = 150ms\n";

  StubResponse UNAVAILABLE = respondWith(503, "busy", "X-Try: busy", "X-Busy: yes");

  String STATIC_FALLBACK =
      """
      fallback { status = 203, body = "spare", content-type = "text/plain", headers { X-Try = spare } }
      """;

  String LAST_GOOD_FALLBACK = "fallback { last-good = 1h }";

  ClientSetup getSetup();

  String getClientName();

  StubServer getServer();

  Outbound getApp();

  LatchControl getLatch();

  ProcessOutput getLog();

  StubServer createServer() throws IOException;

  void loadRulesText(String rulesText) throws IOException, InterruptedException;

  String loadSingleRule(String settings) throws IOException, InterruptedException;

  <R> Future<R> startBlockedCall(Callable<R> call) throws IOException;

  /** Loads one rule that matches every stub server, and returns its name. */
  default String loadOutboundRule(String settings) throws Exception {
    return loadSingleRule("outbound = \"127.0.0.1\"\n" + settings);
  }

  /** Leaves a connection in the pool, so that a short timeout does not expire while connecting. */
  default void warmUp() throws Exception {
    loadOutboundRule("limit = 1000/s");
    assertThat(getStatus("/ok")).isEqualTo(200);
  }

  default String getUrl(UnreachablePort deadPort) {
    return (getSetup().tls() ? "https" : "http") + "://127.0.0.1:" + deadPort.port() + "/script";
  }

  default ClientResponse send(ClientRequest request) throws Exception {
    return getApp().send(getClientName(), request);
  }

  default ClientResponse send(String method, String url) throws Exception {
    return send(new ClientRequest(method, url));
  }

  default ClientFailure sendExpectingFailure(ClientRequest request) {
    return assertThrows(ClientFailure.class, () -> send(request));
  }

  default ClientFailure sendExpectingFailure(String method, String url) {
    return sendExpectingFailure(new ClientRequest(method, url));
  }

  default int getStatus(String path) throws Exception {
    return send("GET", getServer().getUrl(path)).status;
  }

  default boolean isAdmitted(String method, String path) throws Exception {
    return isAdmitted(new ClientRequest(method, getServer().getUrl(path)));
  }

  default boolean isAdmitted(ClientRequest request) throws Exception {
    try {
      assertThat(send(request).status).isEqualTo(200);
      return true;
    } catch (ClientFailure e) {
      if (!e.isRejection()) {
        throw e;
      }
      return false;
    }
  }

  /** Fails unless a bulkhead of size 1 has exactly one free permit. */
  default void assertOnePermitIsFree() throws Exception {
    var blockedCall = startBlockedCall(() -> getStatus("/hold"));
    assertThat(isAdmitted("GET", "/ok")).isFalse();
    getLatch().releaseAll();
    assertThat(blockedCall.get()).isEqualTo(200);
  }

  default void assertIsTimeout(ClientFailure failure) {
    if (!failure.isTimeout) {
      throw new AssertionError("Expected the client's timeout exception type", failure);
    }
  }

  default void assertClientDisconnects() {
    waitUntil(() ->
        assertThat(getServer().getInFlightCount()).as("requests in flight at the server").isZero());
  }

  /**
   * Returns a unique URL, because cached responses outlive a test and a later server may reuse the
   * port.
   */
  default String stubUniqueUrl(StubResponse... responses) {
    return getServer().stubResponses(responses) + "?" + UUID.randomUUID();
  }

  default String formatBackupFallback(StubServer backup) {
    return "fallback { url = \"" + backup.getUrl("") + "\" }\n";
  }

  /** Loads one rule for the method that runs the actions, and returns its name. */
  default String loadMethodRule(String settings) throws Exception {
    return loadSingleRule(
        "method = \"" + OutboundApp.class.getName() + ".runActions\"\n" + settings);
  }

  default void loadDeadlineRule(String duration, String otherRules) throws Exception {
    loadRulesText(
        """
        deadline-header = X-Deadline-Ms
        rules {
          serving-%s { method = "%s.sendAfterDelay", deadline = %s }
          %s
        }
        """
            .formatted(UUID.randomUUID(), OutboundApp.class.getName(), duration, otherRules));
  }
}
