package dev.weir.engine;

import static dev.weir.testing.ManualClock.MILLI;
import static dev.weir.testing.ManualClock.MINUTE;
import static dev.weir.testing.ManualClock.SECOND;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.http.AsyncInboundAdmission;
import dev.weir.guard.ratelimit.distributed.RateLimitStore;
import dev.weir.guard.ratelimit.distributed.StoreRequest;
import dev.weir.guard.ratelimit.distributed.StoreResponse;
import dev.weir.rule.settings.RedisSpec;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests how calls wait for a shared limit's response, which each test supplies manually. */
class SharedLimitAdmissionTest extends EngineFixture implements RateLimitStore {
  private static final String SHARED_LIMIT = "limit { rate = 5/min, shared = true }";

  private final BlockingQueue<StoreRequest> storeRequests = new LinkedBlockingQueue<>();
  private final AtomicInteger timeoutCount = new AtomicInteger();

  @BeforeEach
  void installStore() {
    engine.setRateLimitStore(this);
  }

  @Override
  public boolean sendRequest(StoreRequest request) {
    return storeRequests.add(request);
  }

  @Override
  public void onTimeout(StoreRequest request) {
    timeoutCount.incrementAndGet();
  }

  @Override
  public RedisSpec getSettings() {
    return new RedisSpec(null, 80 * MILLI, RedisSpec.FailurePolicy.REJECT, 1);
  }

  @Override
  public int getInstanceCount() {
    return 1;
  }

  @Override
  public Object getIdentity() {
    return this;
  }

  private StoreRequest takeRequest() throws InterruptedException {
    StoreRequest request = storeRequests.poll(BackgroundThread.TIMEOUT_SECONDS, SECONDS);
    assertThat(request).as("the store request").isNotNull();
    return request;
  }

  private void grantNextRequest() throws InterruptedException {
    StoreResponse response = new StoreResponse();
    response.admitted = true;
    response.chargedAtMicros = 7;
    response.availableCalls = 3;
    response.fullInNanos = 24 * SECOND;
    takeRequest().onResponse(response);
  }

  private void denyNextRequest(long retryAfterNanos) throws InterruptedException {
    StoreResponse response = new StoreResponse();
    response.nextPermitInNanos = retryAfterNanos;
    response.fullInNanos = MINUTE;
    response.usedFraction = 1;
    takeRequest().onResponse(response);
  }

  @Test
  void queriesRedisOnlyAfterAllOtherGuardsAdmit() throws InterruptedException {
    loadRules(formatBuyRule(SHARED_LIMIT + ", concurrency = 1"));
    BackgroundThread<Decision> first = startCallInBackground(BUY);
    assertThat(runAndGetRejection(BUY).getGuardName()).isEqualTo("concurrency");
    grantNextRequest();
    assertThat(first.awaitResult().isAdmitted()).isTrue();
    assertThat(storeRequests).isEmpty();
  }

  @Test
  void rejectionByRedisReleasesOtherPermits() throws InterruptedException {
    loadRules(
        formatBuyRule(SHARED_LIMIT) + formatRule("all", "*", "limit = 1/day, concurrency = 1"));
    BackgroundThread<Decision> call = startCallInBackground(BUY);
    denyNextRequest(SECOND);
    assertThat(call.awaitResult().rejection().getRetryAfterNanos()).isEqualTo(SECOND);
    assertThat(isCallAdmitted(SELL)).isTrue();
  }

  @Test
  void interruptedThreadStillAwaitsResponse() throws InterruptedException {
    loadRules(formatBuyRule(SHARED_LIMIT + ", concurrency = 1"));
    BackgroundThread<Boolean> call =
        new BackgroundThread<>(() -> isCallAdmitted(BUY) && Thread.interrupted());
    call.interrupt();
    assertThat(call.isWaiting()).isTrue();
    grantNextRequest();
    assertThat(call.awaitResult()).isTrue();
  }

  @Test
  void waitsOneTimeoutForResponse() {
    loadRules(formatBuyRule(SHARED_LIMIT));
    BackgroundThread<Decision> call = startCallInBackground(BUY);
    for (int i = 0; i < 7; i++) {
      advanceTime(10 * MILLI);
    }
    assertThat(call.isWaiting()).isTrue();
    advanceTime(10 * MILLI);
    assertThat(call.awaitResult().rejection().getMessage()).contains("Redis is unreachable");
    assertThat(timeoutCount).hasValue(1);
  }

  @Test
  void jvmPauseDoesNotCountAsRedisTimeout() throws InterruptedException {
    loadRules(formatBuyRule(SHARED_LIMIT));
    BackgroundThread<Decision> call = startCallInBackground(BUY);
    advanceTime(5 * SECOND);
    grantNextRequest();
    assertThat(call.awaitResult().isAdmitted()).isTrue();
    assertThat(timeoutCount).hasValue(0);
  }

  @Test
  void waiterHoldsNoPermitBetweenRequests() throws InterruptedException {
    loadRules(
        formatBuyRule("limit { rate = 5/min, shared = true, wait = 1min }")
            + formatRule("all", "*", "concurrency = 1"));
    BackgroundThread<Decision> call = startCallInBackground(BUY);
    denyNextRequest(SECOND);
    assertThat(call.isWaiting()).isTrue();
    assertThat(isCallAdmitted(SELL)).isTrue();
    assertThat(storeRequests).isEmpty();
    advanceTime(SECOND);
    grantNextRequest();
    assertThat(call.awaitResult().isAdmitted()).isTrue();
  }

  @Test
  void asyncCallReturnsBeforeResponse() throws Exception {
    loadRules(formatBuyRule(SHARED_LIMIT));
    CompletableFuture<?> admittedFuture = startAsync(BUY, () -> completedFuture("made"));
    CompletableFuture<?> rejectedFuture = startAsync(BUY, () -> completedFuture("made"));
    assertThat(admittedFuture).isNotDone();
    grantNextRequest();
    denyNextRequest(SECOND);
    assertThat(admittedFuture.get()).isEqualTo("made");
    assertThat(rejectedFuture.handle((value, thrown) -> thrown.getMessage()).get())
        .contains("shared limit of 5/min reached");
  }

  @Test
  void asyncInboundRequestWaitsWithoutBlockingThread() throws InterruptedException {
    loadRules("site { inbound = \"/**\", " + SHARED_LIMIT + " }");
    BlockingQueue<Runnable> resumeTasks = new LinkedBlockingQueue<>();
    AsyncInboundAdmission admitted = new AsyncInboundAdmission(engine, resumeTasks::add, () -> {});
    AsyncInboundAdmission rejected = new AsyncInboundAdmission(engine, resumeTasks::add, () -> {});
    assertThat(admitted.start(TestCall.forInbound("/"))).isFalse();
    assertThat(rejected.start(TestCall.forInbound("/"))).isFalse();
    grantNextRequest();
    denyNextRequest(SECOND);
    resumeTasks.take().run();
    resumeTasks.take().run();
    assertThat(admitted.getRejection()).isNull();
    assertThat(rejected.getRejection().getMessage()).contains("shared limit of 5/min reached");
  }

  @Test
  void asyncMethodStartsOnCallerThread() throws InterruptedException {
    loadRules(formatBuyRule(SHARED_LIMIT));
    BackgroundThread<Boolean> call =
        new BackgroundThread<>(() ->
            startAsync(BUY, true, () -> completedFuture(Thread.currentThread())).join()
                == Thread.currentThread());
    grantNextRequest();
    assertThat(call.awaitResult()).isTrue();
  }

  @Test
  void refundsAsyncCallCancelledDuringPendingAcquire() throws InterruptedException {
    loadRules(formatBuyRule(SHARED_LIMIT));
    startAsync(BUY, () -> completedFuture("made")).cancel(true);
    grantNextRequest();
    assertThat(takeRequest().refundChargedAtMicros).isEqualTo(7);
  }

  @Test
  void observedCallDoesNotWaitAndCountsRejectionLater() throws InterruptedException {
    loadRules(formatBuyRule(SHARED_LIMIT + ", mode = observe"));
    assertThat(isCallAdmitted(BUY)).isTrue();
    denyNextRequest(SECOND);
    assertThat(engine.getRules().rulesByName.get("buying").state.sampleRejection.getReason())
        .contains("5/min");
  }

  @Test
  void refundsObservedSuccessThatEndsBeforeResponse() throws InterruptedException {
    loadRules(
        formatBuyRule("limit { rate = 5/min, count = failures, shared = true }, mode = observe"));
    assertThat(isCallAdmitted(BUY)).isTrue();
    grantNextRequest();
    assertThat(takeRequest().refundChargedAtMicros).isEqualTo(7);
  }

  @Test
  void headersReportSharedLimitStatus() throws InterruptedException {
    loadRules("api { inbound = \"/**\", limit { rate = 5/min, shared = true, headers = true } }");
    BackgroundThread<Decision> call = startCallInBackground(TestCall.forInbound("/"));
    grantNextRequest();
    assertThat(call.awaitResult().rateLimitStatus())
        .extracting(status -> status.limit, status -> status.remaining, status -> status.resetNanos)
        .containsExactly(5L, 3L, 24 * SECOND);
  }
}
