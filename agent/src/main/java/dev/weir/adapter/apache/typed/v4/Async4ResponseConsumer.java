package dev.weir.adapter.apache.typed.v4;

import static dev.weir.adapter.apache.ApacheReflection.readField;
import static dev.weir.adapter.apache.ExternalCalls.callExternal;
import static dev.weir.adapter.apache.ExternalCalls.runExternal;

import dev.weir.adapter.apache.ApacheAttemptState;
import dev.weir.adapter.apache.AttemptResponseConsumer;
import dev.weir.adapter.apache.InternalErrorBarrier;
import dev.weir.engine.http.ResponseRecorder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import org.apache.http.HttpResponse;
import org.apache.http.concurrent.FutureCallback;
import org.apache.http.nio.ContentDecoder;
import org.apache.http.nio.IOControl;
import org.apache.http.nio.protocol.HttpAsyncResponseConsumer;
import org.apache.http.nio.reactor.IOSession;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** The response consumer of one attempt. A deferred body stays in the suspended connection. */
final class Async4ResponseConsumer extends AttemptResponseConsumer<HttpAsyncResponseConsumer<?>>
    implements HttpAsyncResponseConsumer<Object> {
  private final Async4ResponseTarget responseTarget;

  /** The connection whose input is suspended until delivery. */
  private volatile @Nullable IOControl suspendedConnection;

  private volatile @Nullable Object session;

  Async4ResponseConsumer(
      Async4ResponseTarget responseTarget,
      ApacheAttemptState attemptState,
      @Nullable ResponseRecorder recorder) {
    super(responseTarget, attemptState, recorder);
    this.responseTarget = responseTarget;
    watchdog.setSuspensionCheck(this::isInputSuspended);
  }

  @Override
  protected Object createConsumer() {
    return InternalErrorBarrier.wrap(HttpAsyncResponseConsumer.class, this, this::failCall);
  }

  @Override
  protected Object createCallback() {
    return InternalErrorBarrier.wrap(FutureCallback.class, new ExchangeCallback(), this::failCall);
  }

  @Override
  public void responseReceived(HttpResponse response) {
    onResponseHead(
        response,
        recorder -> Apache4Responses.beginRecording(recorder, response),
        () -> delegate.responseReceived(response));
  }

  @Override
  public void consumeContent(ContentDecoder decoder, IOControl connection) {
    if (!isPassThrough()) {
      runExternal(connection::suspendInput);
      suspendedConnection = connection;
      if (isPassThrough()) {
        resumeInput();
      }
      return;
    }
    if (!isBuffering) {
      session = readField(connection, "session");
    }
    ContentDecoder source = isRecordingBody() ? new RecordingDecoder(decoder) : decoder;
    dispatchEvent(() -> delegate.consumeContent(source, connection));
  }

  @Override
  protected void resumeInput() {
    IOControl connection = suspendedConnection;
    if (connection != null) {
      runExternal(connection::requestInput);
    }
  }

  private boolean isInputSuspended() {
    Object currentSession = session;
    try {
      return currentSession != null
          && (((IOSession) currentSession).getEventMask() & SelectionKey.OP_READ) == 0;
    } catch (IllegalStateException e) {
      // The session was closed concurrently.
      return false;
    }
  }

  @Override
  public void responseCompleted(HttpContext context) {
    onResponseEnd(() -> delegate.responseCompleted(context));
  }

  @Override
  public void failed(Exception failure) {
    dispatchEvent(() -> delegate.failed(failure));
  }

  @Override
  public boolean cancel() {
    if (isBuffering) {
      return callExternal(delegate::cancel);
    }
    dispatchEvent(delegate::cancel);
    return true;
  }

  @Override
  public boolean isDone() {
    return isPassThrough() && callExternal(delegate::isDone);
  }

  @Override
  public @Nullable Object getResult() {
    return isPassThrough() ? callExternal(delegate::getResult) : null;
  }

  @Override
  public @Nullable Exception getException() {
    return isPassThrough() ? callExternal(delegate::getException) : null;
  }

  @Override
  public void close() {
    onRelease();
  }

  private void completeTarget(@Nullable Object result) {
    if (isBuffering) {
      responseTarget.completeWithBufferedResult(result);
    } else {
      responseTarget.completeFromConsumer();
    }
  }

  private final class ExchangeCallback implements FutureCallback<Object> {
    @Override
    public void completed(@Nullable Object result) {
      onExchangeCompleted(() -> completeTarget(result));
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

  private final class RecordingDecoder implements ContentDecoder {
    private final ContentDecoder decoder;

    RecordingDecoder(ContentDecoder decoder) {
      this.decoder = decoder;
    }

    @Override
    public int read(ByteBuffer destination) throws IOException {
      ByteBuffer bytesRead = destination.duplicate();
      int count = decoder.read(destination);
      bytesRead.limit(destination.position());
      recordBytes(bytesRead);
      return count;
    }

    @Override
    public boolean isCompleted() {
      return decoder.isCompleted();
    }
  }
}
