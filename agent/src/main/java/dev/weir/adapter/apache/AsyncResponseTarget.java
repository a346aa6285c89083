package dev.weir.adapter.apache;

import dev.weir.engine.http.ResponseRecorder;
import dev.weir.rule.StaticResponse;
import dev.weir.time.AgentScheduler;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The application's side of an asynchronous call: its response consumer and its future. Regardless
 * of the number of attempts, the consumer receives at most one response, and is released once.
 *
 * @param <C> the library's response consumer type
 */
public abstract class AsyncResponseTarget<C> {
  public final AgentScheduler scheduler;
  public final C consumer;

  private final SharedRequestProducer<?> requestProducer;
  private final AtomicBoolean ended = new AtomicBoolean();
  private volatile Runnable abortAction = () -> {};

  protected AsyncResponseTarget(
      AgentScheduler scheduler, SharedRequestProducer<?> requestProducer, C consumer) {
    this.scheduler = scheduler;
    this.requestProducer = requestProducer;
    this.consumer = consumer;
  }

  /**
   * Returns an instance of the client's future class. It invokes the application's callback, and on
   * cancellation {@link #onCancelled} before that.
   */
  public abstract Future<?> getFuture();

  protected abstract AttemptResponseConsumer<C> createAttemptConsumer(
      ApacheAttemptState attemptState, @Nullable ResponseRecorder recorder);

  /** See {@link ApacheOperation#buildResponse}. {@code context} is the call's, if it has one. */
  protected abstract PendingAsyncResponse createFallbackResponse(
      StaticResponse head, byte @Nullable [] body, @Nullable Object context);

  /** Returns a new consumer if {@link #consumer} is the client's buffering one, or else null. */
  protected abstract @Nullable C createBufferingConsumer();

  protected abstract void failFuture(Exception failure);

  protected abstract void failConsumer(Exception failure);

  protected abstract void cancelConsumer();

  protected abstract void releaseConsumer(C consumerToRelease);

  /** Makes an abort of {@code request} cancel the future, if the client supports that. */
  protected void propagateRequestAborts(Object request) {}

  /** Sets the action that aborts the work in progress, and runs it if the future is cancelled. */
  final void setAbortAction(Runnable action) {
    abortAction = action;
    if (getFuture().isCancelled()) {
      action.run();
    }
  }

  protected final void onCancelled() {
    abortAction.run();
    if (ended.compareAndSet(false, true)) {
      try {
        cancelConsumer();
      } finally {
        releaseResources();
      }
    }
  }

  final void fail(Exception failure) {
    abortAction.run();
    boolean isFirstToEnd = ended.compareAndSet(false, true);
    try {
      if (isFirstToEnd) {
        requestProducer.failProducer(failure);
        failConsumer(failure);
      }
    } finally {
      try {
        failFuture(failure);
      } finally {
        if (isFirstToEnd) {
          releaseResources();
        }
      }
    }
  }

  /** Called when the client has released the consumer. */
  public final void releaseOnce() {
    if (ended.compareAndSet(false, true)) {
      releaseResources();
    }
  }

  private void releaseResources() {
    try {
      releaseConsumer(consumer);
    } finally {
      requestProducer.release();
    }
  }
}
