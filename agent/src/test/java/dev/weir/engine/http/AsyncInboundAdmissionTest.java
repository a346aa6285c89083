package dev.weir.engine.http;

import static dev.weir.testing.ManualClock.MILLI;
import static dev.weir.testing.ManualClock.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.EngineFixture;
import dev.weir.engine.RecyclableRequest;
import dev.weir.engine.TestCall;
import dev.weir.engine.context.ThreadContext;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The test's thread is the event loop, so a test times out if admission blocks. Each request is
 * recycled as soon as {@code start} returns.
 */
class AsyncInboundAdmissionTest extends EngineFixture {
  private static final String QUEUE_OF_ONE = "concurrency { max = 1, wait = 1h, max-waiting = 1 }";

  private final BlockingQueue<Runnable> eventLoopTasks = new LinkedBlockingQueue<>();
  private Executor eventLoop = eventLoopTasks::add;
  private Runnable handler = () -> {};
  private int resumeCount;

  private record StartedRequest(AsyncInboundAdmission admission, boolean isDecided) {}

  private static String formatSiteRule(String guards) {
    return "site { inbound = \"/**\", " + guards + " }\n";
  }

  private StartedRequest startRequest(String method, String tenant) {
    AsyncInboundAdmission admission =
        new AsyncInboundAdmission(
            engine,
            eventLoop,
            () -> {
              resumeCount++;
              handler.run();
            });
    RecyclableRequest request =
        new RecyclableRequest(
            method, TestCall.forInbound("/orders").withHeader("x-tenant", tenant));
    boolean isDecided = admission.start(request);
    request.recycle();
    assertThat(ThreadContext.current().getInboundRequest()).isNull();
    return new StartedRequest(admission, isDecided);
  }

  private AsyncInboundAdmission startAdmittedRequest() {
    StartedRequest request = startRequest("GET", "a");
    assertThat(request.isDecided).isTrue();
    assertThat(request.admission.getRejection()).isNull();
    return request.admission;
  }

  private AsyncInboundAdmission startWaitingRequest() {
    StartedRequest request = startRequest("GET", "a");
    assertThat(request.isDecided).isFalse();
    return request.admission;
  }

  private void runNextTask() throws InterruptedException {
    eventLoopTasks.take().run();
  }

  /** Returns once the scheduler has run the steps that are queued, and any that they queue. */
  private void awaitScheduler() {
    CompletableFuture<Void> marker = new CompletableFuture<>();
    engine.scheduler.execute(() -> engine.scheduler.execute(() -> marker.complete(null)));
    marker.join();
  }

  @Test
  void decidesWithoutExecutorIfNothingWaits() {
    loadRules(formatSiteRule("limit { rate = 1/min, headers = true }"));
    assertThat(startAdmittedRequest().getRateLimitStatus().remaining).isZero();
    StartedRequest rejectedRequest = startRequest("GET", "a");
    assertThat(rejectedRequest.isDecided).isTrue();
    assertThat(rejectedRequest.admission.getRejection().getMessage()).contains("limit of 1/min");
    assertThat(eventLoopTasks).isEmpty();
  }

  @Test
  void resumesOnExecutorInRequestContext() throws InterruptedException {
    loadRules(
        formatSiteRule(QUEUE_OF_ONE + ", deadline = 10s")
            + formatBuyRule("limit = 0/s, when { header.x-tenant = a }"));
    handler =
        () -> {
          assertThat(ThreadContext.current().deadline.getRemainingNanos()).isEqualTo(9 * SECOND);
          assertThat(isCallAdmitted(BUY)).isFalse();
        };
    AsyncInboundAdmission first = startAdmittedRequest();
    AsyncInboundAdmission second = startWaitingRequest();
    clock.advance(SECOND);
    first.end(StubResponse.of(200), null);
    runNextTask();
    assertThat(resumeCount).isOne();
    assertThat(second.getRejection()).isNull();
    assertThat(isCallAdmitted(BUY)).as("outside the request").isTrue();
    second.end(StubResponse.of(200), null);
  }

  @Test
  void waitingRequestKeepsItsKeyAcrossReload() throws InterruptedException {
    String guard = "concurrency { max = %d, wait = 1h, per = header.x-tenant }";
    loadRules(formatSiteRule(guard.formatted(1)));
    AsyncInboundAdmission first = startAdmittedRequest();
    AsyncInboundAdmission second = startWaitingRequest();
    loadRules(formatSiteRule(guard.formatted(2)));
    runNextTask();
    assertThat(second.getRejection()).isNull();
    startWaitingRequest().cancel();
    awaitScheduler();
    first.cancel();
    second.cancel();
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET", "POST"})
  void rejectsAfterMaximumWaitWithFallbackOnlyForRead(String method) throws InterruptedException {
    loadRules(
        formatSiteRule(
            "concurrency { max = 1, wait = 10ms }, fallback { status = 200, body = busy }"));
    AsyncInboundAdmission first = startAdmittedRequest();
    StartedRequest second = startRequest(method, "a");
    assertThat(second.isDecided).isFalse();
    clock.advance(10 * MILLI);
    runNextTask();
    assertThat(second.admission.getRejection().getMessage()).contains("no permit within");
    assertThat(second.admission.getFallbackResponse() != null).isEqualTo(method.equals("GET"));
    first.cancel();
  }

  @Test
  void cancelledRequestLeavesQueueAndDoesNotResume() throws InterruptedException {
    loadRules(formatSiteRule(QUEUE_OF_ONE));
    AsyncInboundAdmission first = startAdmittedRequest();
    startWaitingRequest().cancel();
    awaitScheduler();
    AsyncInboundAdmission third = startWaitingRequest();
    first.cancel();
    runNextTask();
    third.cancel();
    awaitScheduler();
    assertThat(resumeCount).isOne();
    assertThat(eventLoopTasks).isEmpty();
  }

  @Test
  void cancellingAfterAdmissionReleasesPermitAndSkipsResume() throws InterruptedException {
    loadRules(formatSiteRule(QUEUE_OF_ONE));
    AsyncInboundAdmission first = startAdmittedRequest();
    AsyncInboundAdmission second = startWaitingRequest();
    first.cancel();
    Runnable resumeTask = eventLoopTasks.take();
    second.cancel();
    resumeTask.run();
    assertThat(resumeCount).isZero();
    startAdmittedRequest().cancel();
  }

  @Test
  void releasesPermitIfExecutorRejects() {
    loadRules(formatSiteRule(QUEUE_OF_ONE));
    eventLoop =
        _ -> {
          throw new RejectedExecutionException();
        };
    AsyncInboundAdmission first = startAdmittedRequest();
    startWaitingRequest();
    first.cancel();
    awaitScheduler();
    startAdmittedRequest().cancel();
  }

  @Test
  void reportsOutcomeToBreaker() {
    loadRules(formatSiteRule("breaker { consecutive-failures = 1 }"));
    startAdmittedRequest().end(StubResponse.of(500), null);
    assertThat(startRequest("GET", "a").admission.getRejection().getMessage()).contains("breaker");
  }

  @Test
  void injectedDelayHoldsPermitButNoThread() {
    loadRules(
        formatSiteRule("concurrency = 1, fault { delay = 10m, until = \"2027-01-02T00:00:00Z\" }"));
    AsyncInboundAdmission delayedRequest = startWaitingRequest();
    assertThat(startRequest("GET", "a").admission.getRejection()).isNotNull();
    delayedRequest.cancel();
  }

  @Test
  void injectsFailureAfterDelay() throws InterruptedException {
    loadRules(
        formatSiteRule(
            "concurrency = 1, fault { delay = 1ms, error = true, until = \"2027-01-02T00:00:00Z\" }"));
    AsyncInboundAdmission admission = startWaitingRequest();
    runNextTask();
    assertThat(admission.hasInjectedFailure()).isTrue();
  }
}
