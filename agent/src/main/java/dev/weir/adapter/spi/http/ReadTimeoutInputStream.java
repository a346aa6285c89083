package dev.weir.adapter.spi.http;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;

/** A response body that disconnects when a read times out. */
public final class ReadTimeoutInputStream extends FilterInputStream {
  private final Runnable disconnectAction;

  public ReadTimeoutInputStream(InputStream body, Runnable disconnectAction) {
    super(body);
    this.disconnectAction = disconnectAction;
  }

  @Override
  public int read() throws IOException {
    return (int) disconnectOnTimeout(in::read);
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    return (int) disconnectOnTimeout(() -> in.read(buffer, offset, length));
  }

  @Override
  public long skip(long byteCount) throws IOException {
    return disconnectOnTimeout(() -> in.skip(byteCount));
  }

  /** A client may read the rest of a body in order to close it. */
  @Override
  public void close() throws IOException {
    disconnectOnTimeout(() -> {
      in.close();
      return 0;
    });
  }

  private long disconnectOnTimeout(BlockingOperation operation) throws IOException {
    try {
      return operation.run();
    } catch (SocketTimeoutException e) {
      disconnectAction.run();
      throw e;
    }
  }

  private interface BlockingOperation {
    long run() throws IOException;
  }
}
