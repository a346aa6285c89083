package dev.weir.adapter.okhttp.typed;

import dev.weir.adapter.okhttp.ExchangeAborter;
import dev.weir.adapter.okhttp.OkHttpAdapter;
import dev.weir.adapter.okhttp.OkHttpAttemptState;
import dev.weir.adapter.okhttp.OkHttpInternals;
import dev.weir.adapter.okhttp.OkHttpMembers;
import dev.weir.adapter.spi.WeakIdentityMap;
import dev.weir.engine.Engine;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.execution.Execution;
import dev.weir.engine.execution.ExecutionResult;
import dev.weir.engine.http.HttpCallAttributes;
import dev.weir.engine.http.OutboundTarget;
import dev.weir.engine.http.QueuedHttpCall;
import dev.weir.weave.ProceedingJoinPoint;
import dev.weir.weave.link.TypedAdapterLoader;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import okhttp3.Call;
import okhttp3.Interceptor;
import okhttp3.Request;
import org.jspecify.annotations.Nullable;

/** Runs the calls of one loaded copy of OkHttp through the engine. */
final class TypedOkHttpAdapter implements OkHttpAdapter {
  final Engine engine;
  final OkHttpMembers members;
  final OkHttpInternals internals;
  final ExchangeAborter aborter;
  final OkHttpResponses responses = new OkHttpResponses();

  /** Null before OkHttp 3.9. */
  final @Nullable ChainReadTimeout chainReadTimeout =
      TypedAdapterLoader.findOptionalPart(ChainReadTimeout.class, "ChainReadTimeoutV39");

  /** Keyed by each enqueued call's {@link OkHttpInternals#getCallHandle handle}. */
  private final WeakIdentityMap<QueuedHttpCall> queuedCalls = new WeakIdentityMap<>();

  TypedOkHttpAdapter(Engine engine, Instrumentation instrumentation) {
    this.engine = engine;
    members = new OkHttpMembers("okhttp3.", "okio.", instrumentation);
    internals = new OkHttpInternals(members);
    aborter = new ExchangeAborter(members);
  }

  @Override
  public void captureContext(Object call) {
    QueuedHttpCall queuedCall =
        QueuedHttpCall.capture(engine, () -> new OkHttpRequestView(((Call) call).request()));
    if (queuedCall != null) {
      queuedCalls.put(internals.getCallHandle(call), queuedCall);
    }
  }

  @Override
  public @Nullable Object findCallHandle(Object chain) {
    return internals.findHandleAfterApplicationInterceptors(chain);
  }

  @Override
  public @Nullable ExecutionResult execute(
      Object chain, Object rawRequest, Object callHandle, ProceedingJoinPoint joinPoint)
      throws ReflectiveOperationException {
    OkHttpRequestView request = new OkHttpRequestView((Request) rawRequest);
    QueuedHttpCall queuedCall = queuedCalls.get(callHandle);
    Execution execution =
        queuedCall != null
            ? queuedCall.createExecution(engine, request)
            : Execution.of(
                engine,
                OutboundTarget.matchRequest(engine.getRules(), request),
                new HttpCallAttributes(ThreadContext.current(), request));
    if (execution == null) {
      return null;
    }
    OkHttpAttemptState outerState = OkHttpAttemptState.suspendCurrent();
    try {
      OkHttpOperation operation =
          new OkHttpOperation(
              this, request, joinPoint.linkInvoker(false), (Interceptor.Chain) chain, callHandle);
      return replaceIfCancelled(execution.run(operation), operation);
    } finally {
      OkHttpAttemptState.restoreCurrent(outerState);
      // An interceptor may make a GET, such as for a token, before it sends the enqueued write.
      if (queuedCall != null && !request.getMethod().equals("GET")) {
        queuedCall.endPendingWrite();
      }
    }
  }

  /** A call that is cancelled while it waits in Weir fails with OkHttp's usual exception. */
  private static ExecutionResult replaceIfCancelled(
      ExecutionResult result, OkHttpOperation operation) {
    if ((result.wasInvoked && result.thrown != null) || !operation.isCancelled()) {
      return result;
    }
    if (result.value != null) {
      operation.discard(result.value);
    }
    return ExecutionResult.ofNotInvoked(new IOException("Canceled"));
  }
}
