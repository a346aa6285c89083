package dev.weir.adapter.jdbc;

import dev.weir.adapter.spi.DetachedCallRegistry;
import dev.weir.engine.admission.DetachedCall;
import dev.weir.engine.context.TimeoutInterruptScope;
import dev.weir.engine.execution.Attempt;
import dev.weir.engine.execution.InvocationRecord;
import dev.weir.engine.jdbc.JdbcOperation;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/**
 * The guarded operation that acquires one connection. A data source is called on the caller's
 * thread, because it may depend on that thread's tenant or transaction.
 */
final class GetConnectionOperation extends JdbcOperation {
  private final ProceedingJoinPoint.OriginalMethodInvoker invoker;
  private final Object connectionSource;
  private final @Nullable Object[] arguments;
  private final boolean isDriver;

  /** Null if no permit is held until the connection is closed. */
  private final @Nullable DetachedCallRegistry borrowedConnections;

  GetConnectionOperation(
      ProceedingJoinPoint.OriginalMethodInvoker invoker,
      Object connectionSource,
      @Nullable Object[] arguments,
      boolean isDriver,
      @Nullable DetachedCallRegistry borrowedConnections) {
    this.invoker = invoker;
    this.connectionSource = connectionSource;
    this.arguments = arguments;
    this.isDriver = isDriver;
    this.borrowedConnections = borrowedConnections;
  }

  @Override
  protected InvocationRecord getInvocationRecord() {
    return invoker;
  }

  @Override
  protected @Nullable Object run(Attempt attempt) throws Throwable {
    if (isDriver && attempt.timeoutNanos > 0) {
      return ConnectTimeoutTask.connect(invoker, connectionSource, arguments, attempt.timeoutNanos);
    }
    // Only a timeout interrupts, whether from this rule or an enclosing method's. A deadline never
    // does.
    if (attempt.readTimeoutNanos == 0) {
      return invoker.call(connectionSource, arguments);
    }
    // Each physical connect gets the full timeout. Otherwise a pool that opens several connections
    // at startup might never start.
    JdbcThreadState threadState = JdbcThreadState.current();
    threadState.connectTimeoutNanos = attempt.readTimeoutNanos;
    try (TimeoutInterruptScope interruptScope = TimeoutInterruptScope.open(attempt)) {
      return invoker.call(connectionSource, arguments);
    } finally {
      threadState.connectTimeoutNanos = 0;
    }
  }

  @Override
  protected void discard(Object connection) {
    ConnectTimeoutTask.close(connection);
  }

  @Override
  protected boolean tryTakeOwnership(DetachedCall call, Object connection) {
    if (borrowedConnections != null) {
      holdPermitsUntilClose(borrowedConnections, call, connection);
    }
    return borrowedConnections != null;
  }

  static void holdPermitsUntilClose(
      DetachedCallRegistry borrowedConnections, DetachedCall call, Object connection) {
    call.recordSuccessKeepingPermits();
    DetachedCall previousCall = borrowedConnections.put(connection, call);
    if (previousCall != null) {
      previousCall.abandon();
    }
  }
}
