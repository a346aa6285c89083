package dev.weir.adapter.apache.typed.v5;

import static dev.weir.adapter.apache.ExternalCalls.runExternal;

import dev.weir.adapter.apache.ApacheAttemptState;
import dev.weir.adapter.apache.AsyncResponseTarget;
import dev.weir.adapter.apache.PendingAsyncResponse;
import dev.weir.adapter.apache.SharedRequestProducer;
import dev.weir.engine.http.ResponseRecorder;
import dev.weir.rule.StaticResponse;
import dev.weir.time.AgentScheduler;
import java.util.concurrent.Future;
import org.apache.hc.client5.http.async.methods.SimpleResponseConsumer;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.concurrent.BasicFuture;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.nio.AsyncResponseConsumer;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** The application's {@code AsyncResponseConsumer} and its future. */
final class Async5ResponseTarget extends AsyncResponseTarget<AsyncResponseConsumer<Object>> {
  private final BasicFuture<Object> future;

  Async5ResponseTarget(
      AgentScheduler scheduler,
      SharedRequestProducer<?> requestProducer,
      AsyncResponseConsumer<Object> consumer,
      @Nullable FutureCallback<Object> callback) {
    super(scheduler, requestProducer, consumer);
    future = new BasicFuture<>(new FutureListener(callback));
  }

  void completeFuture(@Nullable Object result) {
    future.completed(result);
  }

  @Override
  public Future<?> getFuture() {
    return future;
  }

  @Override
  protected Async5ResponseConsumer createAttemptConsumer(
      ApacheAttemptState attemptState, @Nullable ResponseRecorder recorder) {
    return new Async5ResponseConsumer(this, attemptState, recorder);
  }

  @Override
  protected PendingAsyncResponse createFallbackResponse(
      StaticResponse head, byte @Nullable [] body, @Nullable Object context) {
    return new Async5FallbackFeeder(
        this, head, body, context != null ? (HttpContext) context : HttpClientContext.create());
  }

  @Override
  @SuppressWarnings("unchecked")
  protected @Nullable AsyncResponseConsumer<Object> createBufferingConsumer() {
    Class<?> consumerClass = consumer.getClass();
    return consumerClass == SimpleResponseConsumer.class
        ? (AsyncResponseConsumer<Object>) (AsyncResponseConsumer<?>) SimpleResponseConsumer.create()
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
    failConsumer(ApacheAttemptState.createAbortException());
  }

  @Override
  protected void releaseConsumer(AsyncResponseConsumer<Object> consumerToRelease) {
    runExternal(consumerToRelease::releaseResources);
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
