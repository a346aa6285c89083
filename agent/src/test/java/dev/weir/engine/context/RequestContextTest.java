package dev.weir.engine.context;

import static dev.weir.testing.ManualClock.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.EngineFixture;
import dev.weir.engine.RecyclableRequest;
import dev.weir.engine.TestCall;
import dev.weir.engine.http.InboundAdmission;
import java.lang.ref.WeakReference;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each context is used after the request that it was captured from has been recycled. */
class RequestContextTest extends EngineFixture {
  private static final String TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736";
  private static final String DEADLINE_RULE = "site { inbound = \"/**\", deadline = 10s }\n";

  private static RecyclableRequest createRequest(String client) {
    return new RecyclableRequest(
        "GET",
        TestCall.forInbound("/" + client + "?user=" + client)
            .withPeerAddress(client.equals("alice") ? "192.0.2.1" : "192.0.2.2")
            .withHeader("x-tenant", client)
            .withHeader("cookie", "session=" + client)
            .withHeader("traceparent", "00-" + TRACE_ID + "-00f067aa0ba902b7-01"));
  }

  private <T> T callInRequest(RecyclableRequest request, Supplier<T> handler) {
    InboundAdmission admission = new InboundAdmission(ThreadContext.current(), request);
    admission.enter(engine.getRules(), true);
    try {
      return handler.get();
    } finally {
      if (admission.call != null) {
        admission.call.end(null, null);
      }
      admission.exit();
      request.recycle();
    }
  }

  private RequestContext captureContext(RecyclableRequest request) {
    return callInRequest(request, () -> RequestContext.capture(engine.getRules()));
  }

  private static <T> T callOnOtherThread(RequestContext context, Supplier<T> action) {
    return CompletableFuture.supplyAsync(
            () -> {
              try (var _ = context.makeCurrent()) {
                return action.get();
              }
            },
            Thread::startVirtualThread)
        .join();
  }

  private boolean isBuyAdmitted(RequestContext context) {
    return callOnOtherThread(context, () -> isCallAdmitted(BUY));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ip", "path", "header.x-tenant", "query.user", "cookie.session"})
  void nestedRuleReadsCopiedKey(String key) {
    loadRules(formatBuyRule("limit { rate = 1/min, per = " + key + " }"));
    RequestContext aliceContext = captureContext(createRequest("alice"));
    RequestContext bobContext = captureContext(createRequest("bob"));
    assertThat(callInRequest(createRequest("alice"), () -> isCallAdmitted(BUY))).isTrue();
    assertThat(isBuyAdmitted(aliceContext)).as("the same key as on the request's thread").isFalse();
    assertThat(isBuyAdmitted(bobContext)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"inbound = \"GET /alice\"", "header.x-tenant = alice", "ip = 192.0.2.1"})
  void nestedRuleTestsConditionOnCopiedRequest(String condition) {
    loadRules(formatBuyRule("limit = 0/s, when { " + condition + " }"));
    assertThat(isBuyAdmitted(captureContext(createRequest("alice")))).isFalse();
    assertThat(isBuyAdmitted(captureContext(createRequest("bob")))).isTrue();
  }

  @Test
  void carriesExemption() {
    loadRules("exempt = [\"/alice\"]", formatBuyRule("limit = 0/s"));
    assertThat(isBuyAdmitted(captureContext(createRequest("alice")))).isTrue();
    assertThat(isBuyAdmitted(captureContext(createRequest("bob")))).isFalse();
  }

  @Test
  void carriesTraceIdAndDeadline() {
    loadRules(DEADLINE_RULE);
    RequestContext context = captureContext(createRequest("alice"));
    clock.advance(3 * SECOND);
    assertThat(callOnOtherThread(context, () -> ThreadContext.current().getTraceId()))
        .isEqualTo(TRACE_ID);
    assertThat(
            callOnOtherThread(context, () -> ThreadContext.current().deadline.getRemainingNanos()))
        .isEqualTo(7 * SECOND);
  }

  @Test
  void writeOnOtherThreadCountsForRequest() {
    loadRules(DEADLINE_RULE);
    callInRequest(
        createRequest("alice"),
        () -> {
          WriteScope scope = ThreadContext.current().writeScope;
          assertThat(scope.hasRequestWritten()).isFalse();
          callOnOtherThread(
              RequestContext.capture(engine.getRules()),
              () -> {
                ThreadContext.current().recordUntrackedWrite();
                return null;
              });
          return assertThat(scope.hasRequestWritten()).isTrue();
        });
  }

  @Test
  void closingScopeRestoresPreviousContext() {
    loadRules(DEADLINE_RULE + formatBuyRule("limit = 0/s, when { inbound = \"/alice\" }"));
    RequestContext aliceContext = captureContext(createRequest("alice"));
    RequestContext bobContext = captureContext(createRequest("bob"));
    ThreadContext threadContext = ThreadContext.current();
    try (var _ = aliceContext.makeCurrent()) {
      try (var _ = bobContext.makeCurrent()) {
        assertThat(isCallAdmitted(BUY)).isTrue();
        assertThat(threadContext.deadline).isSameAs(bobContext.deadline);
      }
      assertThat(isCallAdmitted(BUY)).isFalse();
      assertThat(threadContext.deadline).isSameAs(aliceContext.deadline);
      assertThat(threadContext.writeScope).isSameAs(aliceContext.writeScope);
    }
    assertThat(threadContext.getInboundRequest()).isNull();
    assertThat(threadContext.hasTimeLimit()).isFalse();
    assertThat(threadContext.writeScope).isNull();
    assertThat(TaskContext.isPresent()).isFalse();
  }

  @Test
  void holdsNoReferenceToRequest() {
    loadRules(DEADLINE_RULE + formatBuyRule("limit { rate = 1/min, per = header.x-tenant }"));
    RecyclableRequest request = createRequest("alice");
    WeakReference<Object> requestReference = new WeakReference<>(request);
    RequestContext context = captureContext(request);
    request = null;
    for (int gcCount = 0; gcCount < 10 && !requestReference.refersTo(null); gcCount++) {
      System.gc();
    }
    assertThat(requestReference.get()).isNull();
    assertThat(context.getTraceId()).isEqualTo(TRACE_ID);
  }
}
