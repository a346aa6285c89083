package dev.weir.adapter.apache.typed.v5;

import static dev.weir.adapter.apache.ExternalCalls.runExternal;

import dev.weir.adapter.apache.ApacheAttemptState;
import dev.weir.adapter.apache.AttemptResponseConsumer;
import dev.weir.adapter.apache.InternalErrorBarrier;
import dev.weir.engine.http.ResponseRecorder;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.nio.AsyncResponseConsumer;
import org.apache.hc.core5.http.nio.CapacityChannel;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** The response consumer of one attempt. A deferred body is copied. */
final class Async5ResponseConsumer extends AttemptResponseConsumer<AsyncResponseConsumer<Object>>
    implements AsyncResponseConsumer<Object> {
  private final Async5ResponseTarget responseTarget;

  Async5ResponseConsumer(
      Async5ResponseTarget responseTarget,
      ApacheAttemptState attemptState,
      @Nullable ResponseRecorder recorder) {
    super(responseTarget, attemptState, recorder);
    this.responseTarget = responseTarget;
  }

  @Override
  protected Object createConsumer() {
    return InternalErrorBarrier.wrap(AsyncResponseConsumer.class, this, this::failCall);
  }

  @Override
  protected Object createCallback() {
    return InternalErrorBarrier.wrap(FutureCallback.class, new ExchangeCallback(), this::failCall);
  }

  @Override
  public void informationResponse(HttpResponse response, HttpContext context) {
    if (isBuffering || !attemptState.isAborted()) {
      runExternal(() -> delegate.informationResponse(response, context));
    }
  }

  @Override
  public void consumeResponse(
      HttpResponse response,
      @Nullable EntityDetails entity,
      HttpContext context,
      FutureCallback<Object> resultCallback) {
    onResponseHead(
        response,
        recorder -> Apache5Responses.beginRecording(recorder, response, entity),
        () -> delegate.consumeResponse(response, entity, context, resultCallback));
  }

  @Override
  public void updateCapacity(CapacityChannel channel) {
    CapacityChannel trackingChannel =
        !isBuffering && watchdog.pauseUntilCapacityUpdate() ? trackCapacity(channel) : channel;
    dispatchEvent(() -> delegate.updateCapacity(trackingChannel));
  }

  private CapacityChannel trackCapacity(CapacityChannel channel) {
    return increment -> {
      watchdog.onCapacityUpdate();
      channel.update(increment);
    };
  }

  /** The client's flow-control window limits how much it pushes without a capacity update. */
  @Override
  public void consume(ByteBuffer bytes) {
    if (isRecordingBody()) {
      recordBytes(bytes.duplicate());
    }
    // The client reuses its buffer.
    ByteBuffer stableBytes = isPassThrough() ? bytes : copyBuffer(bytes);
    dispatchEvent(() -> delegate.consume(stableBytes));
  }

  private static ByteBuffer copyBuffer(ByteBuffer bytes) {
    ByteBuffer copy = ByteBuffer.allocate(bytes.remaining()).put(bytes);
    copy.flip();
    return copy;
  }

  @Override
  public void streamEnd(@Nullable List<? extends Header> trailers) {
    onResponseEnd(() -> delegate.streamEnd(trailers));
  }

  @Override
  public void failed(Exception failure) {
    dispatchEvent(() -> delegate.failed(failure));
  }

  @Override
  public void releaseResources() {
    onRelease();
  }

  private final class ExchangeCallback implements FutureCallback<Object> {
    @Override
    public void completed(@Nullable Object result) {
      onExchangeCompleted(() -> responseTarget.completeFuture(result));
    }

    @Override
    public void failed(Exception failure) {
      onExchangeFailed(failure);
    }

    @Override
    public void cancelled() {
      onExchangeCancelled();
    }
  }
}
