package dev.weir.outbound;

import static dev.weir.harness.Awaits.waitUntil;
import static dev.weir.harness.LoadGenerator.countAdmitted;
import static dev.weir.harness.LoadGenerator.runInBackground;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The contracts of an HTTP client that has every capability, and leak tests that combine them. */
abstract class ClientContract extends ClientSuite
    implements AbortContract, ReplayContract, FallbackContract, CacheKeyContract {
  private static final int CALLER_COUNT = 8;

  /** The number of connections or threads that a pool may retain for eight callers. */
  private static final int MAX_POOLED_RESOURCES = 20;

  ClientContract(ClientSetup setup) {
    super(setup);
  }

  @Test
  void failingCallsLeakNoResources() throws Exception {
    assertNoLeakAfter(200);
  }

  @Test
  @Tag("soak")
  @Timeout(value = 900, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void tenThousandFailingCallsLeakNoResources() throws Exception {
    assertNoLeakAfter(10_000);
  }

  private void assertNoLeakAfter(int callCount) throws Exception {
    warmUp();
    String ruleTemplate =
        "rules { leak-" + UUID.randomUUID() + " { outbound = \"127.0.0.1\"\n%s } }";
    String guards =
        "concurrency = 100, retry { attempts = 3, backoff = 1ms, budget = 100% }\n"
            + STATIC_FALLBACK;
    int initialThreadCount = app.getThreadCount();
    long initialOpenFileCount = app.getOpenFileCount();

    // On an overloaded machine few calls complete within a short timeout, so half of the calls use
    // a timeout of 1 hour.
    loadRulesText(ruleTemplate.formatted(guards + "timeout = 1h"));
    assertAllFallBack(callCount / 2, UNAVAILABLE);
    assertThat(server.getRequests()).as("requests, with retries").hasSizeGreaterThan(callCount / 2);
    loadRulesText(ruleTemplate.formatted(guards + "timeout = 40ms"));
    AtomicInteger requestCount = new AtomicInteger();
    assertAllFallBack(
        callCount / 2,
        (request, socket) ->
            (requestCount.incrementAndGet() % 2 == 0 ? StubResponse.HANG : UNAVAILABLE)
                .respond(request, socket));

    assertClientDisconnects();
    waitUntil(() ->
        assertThat(server.getOpenConnectionCount()).isLessThanOrEqualTo(MAX_POOLED_RESOURCES));
    waitUntil(() ->
        assertThat(app.getOpenFileCount())
            .isLessThanOrEqualTo(initialOpenFileCount + MAX_POOLED_RESOURCES + 8));
    assertThat(app.getThreadCount())
        .isLessThanOrEqualTo(initialThreadCount + 2 * MAX_POOLED_RESOURCES);
    loadRulesText(ruleTemplate.formatted("concurrency = " + CALLER_COUNT));
    assertEveryPermitAndPooledConnectionIsFree();
  }

  private void assertAllFallBack(int callCount, StubResponse failureResponse) throws Exception {
    String url = server.stubResponses(failureResponse);
    assertThat(countAdmitted(callCount, () -> send("GET", url).status == 203)).isEqualTo(callCount);
  }

  private void assertEveryPermitAndPooledConnectionIsFree() throws Exception {
    List<Future<Integer>> blockedCalls = new ArrayList<>();
    for (int i = 0; i < CALLER_COUNT; i++) {
      blockedCalls.add(runInBackground(() -> getStatus("/hold")));
    }
    waitUntil(() ->
        assertThat(server.getInFlightCount()).as("calls at the server").isEqualTo(CALLER_COUNT));
    assertThat(isAdmitted("GET", "/ok")).isFalse();
    waitUntil(() -> {
      latch.releaseAll();
      assertThat(blockedCalls).allMatch(Future::isDone);
    });
    for (Future<Integer> blockedCall : blockedCalls) {
      assertThat(blockedCall.get()).isEqualTo(200);
    }
  }
}
