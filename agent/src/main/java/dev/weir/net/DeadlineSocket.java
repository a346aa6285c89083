package dev.weir.net;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.concurrent.TimeUnit;

/**
 * An unproxied socket whose reads share one deadline, so that a peer cannot keep it open by sending
 * slowly.
 */
final class DeadlineSocket extends Socket {
  private long deadlineNanos;

  DeadlineSocket(int timeoutMillis) {
    super(Proxy.NO_PROXY);
    resetDeadline(timeoutMillis);
  }

  void resetDeadline(int timeoutMillis) {
    deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
  }

  int getRemainingMillis() throws SocketTimeoutException {
    long remainingMillis = TimeUnit.NANOSECONDS.toMillis(deadlineNanos - System.nanoTime());
    if (remainingMillis <= 0) {
      throw new SocketTimeoutException("Read timed out");
    }
    return (int) remainingMillis;
  }

  @Override
  public InputStream getInputStream() throws IOException {
    return new FilterInputStream(super.getInputStream()) {
      @Override
      public int read() throws IOException {
        setSoTimeout(getRemainingMillis());
        return in.read();
      }

      @Override
      public int read(byte[] buffer, int offset, int length) throws IOException {
        setSoTimeout(getRemainingMillis());
        return in.read(buffer, offset, length);
      }
    };
  }
}
