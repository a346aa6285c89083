package dev.weir.adapter.apache.typed.v4;

import static java.util.Objects.requireNonNull;

import dev.weir.adapter.apache.AbortableRequests;
import dev.weir.adapter.apache.ApacheAttemptState;
import dev.weir.adapter.apache.ApacheJoinPoint;
import dev.weir.adapter.apache.AsyncAdapter;
import dev.weir.adapter.apache.ExecuteInvocation;
import dev.weir.adapter.apache.SharedRequestProducer;
import dev.weir.time.AgentScheduler;
import dev.weir.weave.ProceedingJoinPoint;
import java.net.URI;
import org.apache.http.HttpRequest;
import org.apache.http.concurrent.Cancellable;
import org.apache.http.concurrent.FutureCallback;
import org.apache.http.nio.protocol.HttpAsyncRequestProducer;
import org.apache.http.nio.protocol.HttpAsyncResponseConsumer;
import org.jspecify.annotations.Nullable;

/** HttpAsyncClient 4. */
final class Async4Adapter extends AsyncAdapter<Apache4RequestView> {
  Async4Adapter() {
    super(/* producerIndex= */ 0);
  }

  @Override
  protected Async4RequestProducer createRequestProducer(@Nullable Object[] arguments) {
    return new Async4RequestProducer((HttpAsyncRequestProducer) requireNonNull(arguments[0]));
  }

  @Override
  @SuppressWarnings("unchecked")
  protected Async4ResponseTarget createResponseTarget(
      AgentScheduler scheduler,
      SharedRequestProducer<?> requestProducer,
      Object consumer,
      @Nullable Object callback) {
    return new Async4ResponseTarget(
        scheduler,
        requestProducer,
        (HttpAsyncResponseConsumer<?>) consumer,
        (FutureCallback<Object>) callback);
  }

  @Override
  protected Object copyRequest(Apache4RequestView request) {
    return request.copyMessage(null);
  }

  @Override
  protected Object copyForAttempt(
      ExecuteInvocation invocation,
      Apache4RequestView submitted,
      Object original,
      @Nullable URI origin,
      ApacheAttemptState attemptState) {
    HttpRequest copy = submitted.copyMessage(origin);
    attemptState.addDeadlineHeader(copy::setHeader);
    return AbortableRequests.wrapAsAbortable(
        invocation.getClientClass(), copy, original, attemptState);
  }

  @Override
  protected boolean addsDeadlineHeaderOnSend() {
    return true;
  }

  @Override
  protected @Nullable Object onJoinPoint(
      ApacheJoinPoint type,
      ApacheAttemptState attemptState,
      Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    switch (type) {
      case ASYNC_HANDLER:
        return Async4LeaseAdvice.onRequestConnection(attemptState, (Cancellable) self);
      case ASYNC_REQUEST:
        return onGenerateRequest(attemptState);
      default:
        return null;
    }
  }

  private static Object onGenerateRequest(ApacheAttemptState attemptState) {
    if (!attemptState.tryBeginSend()) {
      return ApacheAttemptState.createAbortException();
    }
    return (ExitAction)
        request -> {
          if (request != null) {
            attemptState.addDeadlineHeader(((HttpRequest) request)::setHeader);
          }
          return request;
        };
  }
}
