package dev.weir.adapter.jdbc;

import dev.weir.adapter.spi.DetachedCallRegistry;
import dev.weir.engine.admission.DetachedCall;
import org.jspecify.annotations.Nullable;

/** Releases a connection's {@code concurrency} permits when it is closed. */
final class ConnectionCloseAdvice extends SuppressionAdvice {
  private final DetachedCallRegistry borrowedConnections;

  ConnectionCloseAdvice(DetachedCallRegistry borrowedConnections) {
    super(JdbcThreadState.ALL);
    this.borrowedConnections = borrowedConnections;
  }

  @Override
  protected @Nullable Object onExit(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
    super.onExit(token, self, result, thrown);
    releasePermits(self);
    return result;
  }

  @Override
  protected void recover(Object token, @Nullable Object self) {
    super.recover(token, self);
    try {
      releasePermits(self);
    } catch (StackOverflowError e) {
      // The permits are released when the connection is garbage collected.
    }
  }

  private void releasePermits(@Nullable Object connection) {
    DetachedCall call = connection == null ? null : borrowedConnections.remove(connection);
    if (call != null) {
      call.abandon();
    }
  }
}
