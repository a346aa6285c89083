package dev.weir.adapter.spi.http;

import org.jspecify.annotations.Nullable;

/**
 * Arbitrates between the abort of one attempt and the release of its connection to a pool.
 * Whichever comes first excludes the other, so an abort never closes a connection that another call
 * can obtain. Neither side holds the monitor during I/O.
 */
public final class ConnectionOwnership {
  private boolean aborted;
  private @Nullable Object releasedConnection;

  /**
   * Prevents further releases. The caller may then close a connection for which {@link #isOwned} is
   * true. Returns false if the attempt was already aborted.
   */
  public synchronized boolean markAborted() {
    boolean isFirstAbort = !aborted;
    aborted = true;
    return isFirstAbort;
  }

  /** Returns false if an abort came first, in which case {@code connection} must not be pooled. */
  public synchronized boolean tryRelease(Object connection) {
    if (!aborted) {
      releasedConnection = connection;
    }
    return !aborted;
  }

  /** Returns false for null, and for the connection that was released last. */
  public synchronized boolean isOwned(@Nullable Object connection) {
    return connection != null && connection != releasedConnection;
  }
}
