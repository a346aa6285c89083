package dev.weir.adapter.apache;

import static java.util.Objects.requireNonNull;

import dev.weir.adapter.spi.http.UnusableResponses;
import dev.weir.engine.execution.Attempt;
import dev.weir.engine.http.HttpResponseView;
import dev.weir.engine.http.ResponseRecorder;
import dev.weir.rule.StaticResponse;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A blocking call of version 4 or 5. Its arguments are a target, a request and a context. */
final class ApacheClassicOperation<V extends HttpCoreRequestView> extends ApacheOperation<V> {
  private final ClassicAdapter<V> adapter;
  private final @Nullable Object context;

  ApacheClassicOperation(ClassicAdapter<V> adapter, ExecuteInvocation invocation, V request) {
    super(invocation, request);
    this.adapter = adapter;
    context = invocation.arguments[2];
  }

  @Override
  protected Object executeExchange(
      Attempt attempt, @Nullable URI origin, @Nullable ResponseRecorder recorder) throws Throwable {
    if (latestAttemptState != null && context != null) {
      // Before 4.3, a redirect that an earlier attempt followed would be reported as circular.
      adapter.removeContextAttribute(context, "http.protocol.redirect-locations");
    }
    ApacheAttemptState attemptState = createAttemptState(attempt, origin);
    Object requestToSend =
        origin == null ? request.getMessage() : adapter.copyRequest(request, origin);
    boolean mayAbort = attempt.timeoutNanos > 0 || hasRetryOrFallback();
    if (mayAbort && !AbortableRequests.isAbortable(requestToSend)) {
      requestToSend =
          AbortableRequests.wrapAsAbortable(
              invocation.getClientClass(), requestToSend, request.getMessage(), attemptState);
    }
    Object target = origin == null ? invocation.arguments[0] : request.createHost(origin);
    Object response =
        requireNonNull(invocation.proceed(attemptState, target, requestToSend, context));
    if (recorder != null) {
      adapter.recordResponse(response, recorder);
    }
    return response;
  }

  /**
   * Aborts the exchange, because closing the response would read the rest of its body, which may
   * never arrive.
   */
  @Override
  protected void discard(Object response) {
    requireNonNull(latestAttemptState).abort();
    UnusableResponses.replaceWithFailure(getInvocationRecord());
  }

  @Override
  protected Object buildResponse(StaticResponse head, byte @Nullable [] body)
      throws ReflectiveOperationException {
    return adapter.buildResponse(head, body);
  }

  @Override
  protected @Nullable Map<String, List<String>> collectCurrentKeyAttributes() {
    return ApacheCacheKeyAttributes.of(invocation.client, request, context);
  }

  @Override
  protected HttpResponseView toResponseView(Object response) {
    return request.toResponseView(response);
  }

  @Override
  public boolean isCancellable() {
    return AbortableRequests.isAbortable(request.getMessage());
  }

  @Override
  public boolean isCancelled() {
    return AbortableRequests.isAborted(request.getMessage());
  }
}
