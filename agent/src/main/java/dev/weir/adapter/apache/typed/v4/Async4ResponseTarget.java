package dev.weir.adapter.apache.typed.v4;

import static dev.weir.adapter.apache.ApacheReflection.writeField;
import static dev.weir.adapter.apache.ExternalCalls.callExternal;
import static dev.weir.adapter.apache.ExternalCalls.runExternal;

import dev.weir.adapter.apache.ApacheAttemptState;
import dev.weir.adapter.apache.AsyncResponseTarget;
import dev.weir.adapter.apache.ExternalCalls;
import dev.weir.adapter.apache.PendingAsyncResponse;
import dev.weir.adapter.apache.SharedRequestProducer;
import dev.weir.engine.http.ResponseRecorder;
import dev.weir.rule.StaticResponse;
import dev.weir.time.AgentScheduler;
import java.util.concurrent.Future;
import org.apache.http.client.methods.HttpExecutionAware;
import org.apache.http.client.protocol.HttpClientContext;
import org.apache.http.concurrent.BasicFuture;
import org.apache.http.concurrent.FutureCallback;
import org.apache.http.nio.protocol.BasicAsyncResponseConsumer;
import org.apache.http.nio.protocol.HttpAsyncResponseConsumer;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** The application's {@code HttpAsyncResponseConsumer} and its future. */
final class Async4ResponseTarget extends AsyncResponseTarget<HttpAsyncResponseConsumer<?>> {
  private final BasicFuture<Object> future;

  Async4ResponseTarget(
      AgentScheduler scheduler,
      SharedRequestProducer<?> requestProducer,
      HttpAsyncResponseConsumer<?> consumer,
      @Nullable FutureCallback<Object> callback) {
    super(scheduler, requestProducer, consumer);
    future = new BasicFuture<>(new FutureListener(callback));
  }

  /** Completes the future with the result or exception that is stored in the consumer. */
  void completeFromConsumer() {
    Exception failure = callExternal(consumer::getException);
    if (failure != null) {
      future.failed(failure);
    } else {
      future.completed(callExternal(consumer::getResult));
    }
  }

  /** Completes the future with the {@code result} of an attempt's buffering consumer. */
  void completeWithBufferedResult(@Nullable Object result) {
    writeField(consumer, "result", result);
    future.completed(result);
  }

  @Override
  public Future<?> getFuture() {
    return future;
  }

  @Override
  protected Async4ResponseConsumer createAttemptConsumer(
      ApacheAttemptState attemptState, @Nullable ResponseRecorder recorder) {
    return new Async4ResponseConsumer(this, attemptState, recorder);
  }

  @Override
  protected PendingAsyncResponse createFallbackResponse(
      StaticResponse head, byte @Nullable [] body, @Nullable Object context) {
    return new Async4FallbackFeeder(
        this, head, body, context != null ? (HttpContext) context : HttpClientContext.create());
  }

  @Override
  protected @Nullable HttpAsyncResponseConsumer<?> createBufferingConsumer() {
    return consumer.getClass() == BasicAsyncResponseConsumer.class
        ? new BasicAsyncResponseConsumer()
        : null;
  }

  @Override
  protected void failFuture(Exception failure) {
    future.failed(failure);
  }

  @Override
  protected void failConsumer(Exception failure) {
    runExternal(() -> consumer.failed(failure));
  }

  @Override
  protected void cancelConsumer() {
    runExternal(consumer::cancel);
  }

  @Override
  protected void releaseConsumer(HttpAsyncResponseConsumer<?> consumerToRelease) {
    ExternalCalls.closeQuietly(consumerToRelease);
  }

  /** Each exchange replaces the request's {@code Cancellable}, so it must be set again. */
  @Override
  protected void propagateRequestAborts(Object request) {
    if (request instanceof HttpExecutionAware) {
      ((HttpExecutionAware) request).setCancellable(future);
    }
  }

  /** The future's callback, which notifies the application's. */
  private final class FutureListener implements FutureCallback<Object> {
    private final @Nullable FutureCallback<Object> callback;

    FutureListener(@Nullable FutureCallback<Object> callback) {
      this.callback = callback;
    }

    @Override
    public void completed(@Nullable Object result) {
      if (callback != null) {
        runExternal(() -> callback.completed(result));
      }
    }

    @Override
    public void failed(Exception failure) {
      if (callback != null) {
        runExternal(() -> callback.failed(failure));
      }
    }

    @Override
    public void cancelled() {
      onCancelled();
      if (callback != null) {
        runExternal(callback::cancelled);
      }
    }
  }
}
