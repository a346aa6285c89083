package dev.weir.adapter.urlconnection;

import dev.weir.engine.context.TimeoutInterruptScope;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import org.jspecify.annotations.Nullable;

/**
 * A request body that is sent as the application writes it, and is discarded once a fallback has
 * responded.
 */
final class RequestBodyOutputStream extends OutputStream {
  private interface StreamAction {
    void applyTo(OutputStream stream) throws IOException;
  }

  private final ResumableCall call;
  private final HttpURLConnection connection;
  private @Nullable OutputStream delegate;
  private boolean failed;
  private final boolean wasInterruptedAtStart = TimeoutInterruptScope.hasInterruptedThisThread();

  RequestBodyOutputStream(
      @Nullable OutputStream delegate, ResumableCall call, HttpURLConnection connection) {
    this.delegate = delegate;
    this.call = call;
    this.connection = connection;
  }

  @Override
  public void write(int value) throws IOException {
    runStreamAction(stream -> stream.write(value));
  }

  @Override
  public void write(byte[] bytes, int offset, int count) throws IOException {
    runStreamAction(stream -> stream.write(bytes, offset, count));
  }

  @Override
  public void flush() throws IOException {
    runStreamAction(OutputStream::flush);
  }

  @Override
  public void close() throws IOException {
    // After a failure there is no socket to write the end to, and nothing new to report.
    if (!failed && delegate == ConnectionField.STREAMED_OUTPUT.get(connection)) {
      runStreamAction(this::finishUpload);
    }
  }

  /**
   * An application also closes its stream when a method's timeout interrupts the code that produces
   * the body. The last chunk would then make the truncated body look complete to the server.
   */
  private void finishUpload(OutputStream stream) throws IOException {
    if (call.isOverdue()
        || (!wasInterruptedAtStart && TimeoutInterruptScope.hasInterruptedThisThread())) {
      throw call.abortUpload();
    }
    stream.close();
  }

  private void runStreamAction(StreamAction action) throws IOException {
    try {
      if (delegate != null) {
        action.applyTo(delegate);
      }
    } catch (IOException e) {
      failed = true;
      call.onUploadFailure(connection, e);
      delegate = null;
    }
  }
}
