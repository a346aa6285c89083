package dev.weir.adapter.apache;

import static dev.weir.adapter.apache.ExternalCalls.runExternal;
import static java.util.Objects.requireNonNull;

import dev.weir.engine.http.ResponseRecorder;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Consumes the response of one asynchronous attempt. If the application uses the client's buffering
 * consumer, the attempt fills a new instance of it and completes with the body. Any other consumer
 * may stream, so the attempt completes with the response head, and the body is deferred until the
 * response is delivered.
 *
 * @param <C> the library's response consumer type
 */
public abstract class AttemptResponseConsumer<C> implements PendingAsyncResponse {
  final CompletableFuture<PendingAsyncResponse> resultFuture = new CompletableFuture<>();

  /** The new buffering consumer, or else the application's consumer. */
  protected final C delegate;

  protected final boolean isBuffering;
  protected final ApacheAttemptState attemptState;
  protected final ReadTimeoutWatchdog watchdog;

  private final AsyncResponseTarget<C> responseTarget;
  private final DeferredEventQueue eventQueue = new DeferredEventQueue();
  private volatile @Nullable ResponseRecorder recorder;
  private volatile @Nullable Object responseHead;
  private volatile boolean delivered;

  /** An internal error that occurred after the attempt had ended with this response. */
  private volatile @Nullable Exception internalFailure;

  protected AttemptResponseConsumer(
      AsyncResponseTarget<C> responseTarget,
      ApacheAttemptState attemptState,
      @Nullable ResponseRecorder recorder) {
    this.responseTarget = responseTarget;
    this.attemptState = attemptState;
    this.recorder = recorder;
    watchdog = new ReadTimeoutWatchdog(responseTarget, attemptState.attempt.readTimeoutNanos);
    C bufferingConsumer = responseTarget.createBufferingConsumer();
    isBuffering = bufferingConsumer != null;
    delegate = bufferingConsumer != null ? bufferingConsumer : responseTarget.consumer;
  }

  /** Creates the response consumer to pass to the client, behind an error barrier. */
  protected abstract Object createConsumer();

  /** Creates the callback to pass to the client, behind an error barrier. */
  protected abstract Object createCallback();

  /** Called after delivery, once the deferred events have run. */
  protected void resumeInput() {}

  /** Ends the exchange after an internal error, before or after its response is delivered. */
  public final void failCall(Exception failure) {
    eventQueue.close();
    watchdog.markEnded();
    if (!resultFuture.completeExceptionally(failure) && !resultFuture.isCompletedExceptionally()) {
      internalFailure = failure;
      if (delivered) {
        responseTarget.fail(failure);
      }
    }
    attemptState.abort();
  }

  /** Returns whether {@link #dispatchEvent} runs an event immediately. */
  protected final boolean isPassThrough() {
    return isBuffering || eventQueue.isPassThrough();
  }

  /** Runs {@code event}, a call of {@link #delegate}, now or when the response is delivered. */
  protected final void dispatchEvent(ExternalCalls.Action event) {
    if (isBuffering) {
      runExternal(event);
    } else {
      eventQueue.submitEvent(() -> watchdog.runConsumerEvent(event));
    }
  }

  /**
   * Dispatches the {@code event} for a response head.
   *
   * @param beginRecording records the head, and returns whether a body is to be recorded
   */
  protected final void onResponseHead(
      Object head, Predicate<ResponseRecorder> beginRecording, ExternalCalls.Action event) {
    responseHead = head;
    attemptState.clearConnectAbortAction();
    ResponseRecorder activeRecorder = recorder;
    if (activeRecorder != null && !beginRecording.test(activeRecorder)) {
      recorder = null;
    }
    dispatchEvent(event);
    if (!isBuffering) {
      resultFuture.complete(this);
    }
  }

  protected final boolean isRecordingBody() {
    return recorder != null && responseHead != null;
  }

  /** Consumes {@code bytes}. Requires {@link #isRecordingBody}. */
  public final void recordBytes(ByteBuffer bytes) {
    byte[] chunk = new byte[bytes.remaining()];
    bytes.get(chunk);
    requireNonNull(recorder).write(chunk, 0, chunk.length);
  }

  /** Dispatches the {@code event} for the end of the body. */
  protected final void onResponseEnd(ExternalCalls.Action event) {
    if (isRecordingBody()) {
      requireNonNull(recorder).finish();
    }
    watchdog.markEnded();
    dispatchEvent(event);
  }

  protected final void onRelease() {
    watchdog.markEnded();
    if (isBuffering) {
      responseTarget.releaseConsumer(delegate);
    }
    eventQueue.submitEvent(responseTarget::releaseOnce);
  }

  /** {@code completeTarget} completes the application's future, if this response is delivered. */
  public final void onExchangeCompleted(Runnable completeTarget) {
    eventQueue.submitEvent(completeTarget);
    resultFuture.complete(this);
  }

  public final void onExchangeFailed(Exception failure) {
    if (!resultFuture.completeExceptionally(failure)) {
      eventQueue.submitEvent(() -> responseTarget.failFuture(failure));
    }
  }

  public final void onExchangeCancelled() {
    if (!attemptState.isAborted()) {
      responseTarget.getFuture().cancel(true);
    }
  }

  @Override
  public final Object getResponseHead() {
    return requireNonNull(responseHead);
  }

  @Override
  public final void deliver() {
    responseTarget.setAbortAction(this::discard);
    delivered = true;
    Exception failure = internalFailure;
    if (failure != null) {
      responseTarget.fail(failure);
      return;
    }
    eventQueue.drainAndOpen(responseTarget::fail);
    if (eventQueue.isPassThrough()) {
      resumeInput();
    }
    if (!isBuffering) {
      watchdog.start();
    }
  }

  @Override
  public final void discard() {
    delivered = false;
    eventQueue.close();
    watchdog.markEnded();
    if (!isBuffering) {
      attemptState.abort();
    }
  }
}
