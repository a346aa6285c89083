package dev.weir.outbound;

import static com.example.fixture.outbound.Action.startRequest;
import static com.example.fixture.outbound.Action.throwException;
import static dev.weir.harness.Awaits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.example.fixture.RemoteFuture;
import com.example.fixture.outbound.Action;
import com.example.fixture.outbound.ClientFailure;
import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.ClientResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Extends the outbound contract with tests for asynchronous clients. */
abstract class AsyncClientContract extends ClientContract {
  AsyncClientContract(ClientSetup setup) {
    super(setup);
  }

  @Test
  void rejectionFailsFuture() throws Exception {
    loadOutboundRule("limit = 0/s");

    RemoteFuture call = startGet(server.getUrl("/ok"));

    assertThat(assertThrows(ClientFailure.class, call::join)).matches(ClientFailure::isRejection);
  }

  @Test
  void cancelClosesExchangeAndReleasesPermitWithoutCountingFailure() throws Exception {
    loadOutboundRule(
        "concurrency = 1, breaker { consecutive-failures = 1, open-for = 1h, max-open-for = 1h, per = path }");
    RemoteFuture call = startGet(server.stubResponses(StubResponse.HANG, StubResponse.OK));
    awaitEntryCount(1);
    assertThat(isAdmitted("GET", "/ok")).isFalse();

    call.cancel();

    assertClientDisconnects();
    waitUntil(() -> assertThat(isAdmitted("GET", "/script")).isTrue());
    assertOnePermitIsFree();
  }

  @Test
  void permitWaitDoesNotBlockCaller() throws Exception {
    loadOutboundRule("concurrency { max = 1, wait = forever }");
    var blockedCall = startBlockedCall(() -> getStatus("/hold"));

    RemoteFuture waitingCall = startGet(server.getUrl("/ok"));

    assertThat(waitingCall.isDone()).isFalse();
    assertThat(latch.getEntryCount()).isEqualTo(1);
    latch.releaseAll();
    assertThat(blockedCall.get()).isEqualTo(200);
    assertThat(((ClientResponse) waitingCall.join()).status).isEqualTo(200);
  }

  @Test
  void doesNotSendCallCancelledWhileWaiting() throws Exception {
    loadOutboundRule("concurrency { max = 1, wait = forever }");
    var blockedCall = startBlockedCall(() -> getStatus("/hold"));

    startGet(server.getUrl("/ok")).cancel();
    latch.releaseAll();

    assertThat(blockedCall.get()).isEqualTo(200);
    assertThat(getStatus("/ok")).isEqualTo(200);
    assertThat(latch.getEntryCount()).isEqualTo(2);
  }

  @Test
  void cancelledCallIsNotRetriedAndDoesNotFallBack() throws Exception {
    try (StubServer backup = createServer()) {
      loadOutboundRule(THREE_ATTEMPTS + "fallback { url = \"" + backup.getUrl("") + "\" }");
      RemoteFuture call =
          startGet(server.stubResponses(StubResponse.respondWith(503, "busy"), StubResponse.HANG));
      awaitEntryCount(2);

      call.cancel();

      assertClientDisconnects();
      assertThat(getStatus("/ok")).isEqualTo(200);
      assertThat(server.getRequests()).hasSize(2);
      assertThat(backup.getRequests()).isEmpty();
    }
  }

  @Test
  void backoffDoesNotBlockCaller() throws Exception {
    loadOutboundRule("retry { attempts = 2, backoff = 1h, max-backoff = 1h }");

    RemoteFuture call = startGet(server.stubResponses(StubResponse.respondWith(503, "busy")));

    awaitEntryCount(1);
    assertThat(call.isDone()).isFalse();
    call.cancel();
  }

  @Test
  void doesNotRetryMethodWhosePostIsInFlight() throws Exception {
    loadMethodRule(THREE_ATTEMPTS);
    Action post = startRequest(new ClientRequest("POST", server.stubResponses(StubResponse.HANG)));

    assertMethodRunsOnceAndSends(post, List.of());
  }

  @Test
  void doesNotRetryMethodWhosePostIsQueued() throws Exception {
    loadMethodRule(THREE_ATTEMPTS);
    Action post = startRequest(new ClientRequest("POST", server.stubResponses(StubResponse.OK)));

    assertMethodRunsOnceAndSends(post, saturateClient());
  }

  private void assertMethodRunsOnceAndSends(Action post, List<RemoteFuture> blockers)
      throws Exception {
    assertThatThrownBy(() -> app.runActions(clientName, post, throwException()))
        .isInstanceOf(IllegalStateException.class);

    releaseUntilDone(blockers);
    waitUntil(() -> assertThat(server.getRequests()).isNotEmpty());
    assertThat(getStatus("/ok")).isEqualTo(200);
    assertThat(server.getRequests()).map(RecordedRequest::body).containsExactly(ClientRequest.BODY);
  }

  @Test
  void doesNotAbortCallThatOutlivesMethodThatReturnedInTime() throws Exception {
    warmUp();
    loadMethodRule("timeout = 250ms");
    Action get = startRequest(new ClientRequest("GET", server.getUrl("/hold")));
    // On an overloaded machine the method itself may exceed its timeout.
    await()
        .atMost(Duration.ofSeconds(30))
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .ignoreExceptions()
        .untilAsserted(() -> {
          RemoteFuture inFlight = (RemoteFuture) app.runActions(clientName, get);
          List<RemoteFuture> calls = saturateClient();
          RemoteFuture queued = (RemoteFuture) app.runActions(clientName, get);
          Thread.sleep(400);
          calls.addAll(List.of(inFlight, queued));
          releaseUntilDone(calls);

          assertThat(((ClientResponse) inFlight.join()).status).isEqualTo(200);
          assertThat(((ClientResponse) queued.join()).status).isEqualTo(200);
        });
  }

  /**
   * Starts as many blocked calls as any client runs concurrently, so that it queues the next one.
   */
  private List<RemoteFuture> saturateClient() throws Exception {
    List<RemoteFuture> calls = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      calls.add(startGet(server.getUrl("/hold")));
    }
    return calls;
  }

  private void releaseUntilDone(List<RemoteFuture> calls) {
    waitUntil(() -> {
      latch.releaseAll();
      for (RemoteFuture call : calls) {
        assertThat(call.isDone()).isTrue();
      }
    });
  }

  private RemoteFuture startGet(String url) throws Exception {
    return app.start(clientName, new ClientRequest("GET", url));
  }
}
