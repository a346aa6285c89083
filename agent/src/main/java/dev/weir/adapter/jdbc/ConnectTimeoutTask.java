package dev.weir.adapter.jdbc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.weir.engine.jdbc.JdbcOperation;
import dev.weir.event.InternalErrors;
import dev.weir.event.OneTimeWarnings;
import dev.weir.time.DaemonThreadFactory;
import dev.weir.weave.ProceedingJoinPoint;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Runs a driver's {@code connect} on a separate thread, because it cannot be cancelled. The caller
 * can time out, and a connection that arrives later is closed. Each call uses a new thread, which
 * inherits the caller's class loader and security context and retains neither.
 */
final class ConnectTimeoutTask {
  private static final int MAX_ABANDONED_CONNECTS = 256;
  private static final AtomicInteger ABANDONED_CONNECT_COUNT = new AtomicInteger();
  private static final DaemonThreadFactory THREAD_FACTORY = new DaemonThreadFactory("connect");

  /** The thread that completes this future first determines who owns the connection. */
  private final CompletableFuture<@Nullable Object> resultFuture = new CompletableFuture<>();

  private ConnectTimeoutTask() {}

  static @Nullable Object connect(
      ProceedingJoinPoint.OriginalMethodInvoker invoker,
      Object driver,
      @Nullable Object[] arguments,
      long timeoutNanos)
      throws Throwable {
    if (ABANDONED_CONNECT_COUNT.get() >= MAX_ABANDONED_CONNECTS) {
      OneTimeWarnings.warnOnce(
          MAX_ABANDONED_CONNECTS
              + " timed-out attempts to connect are still hanging in their drivers, so further ones"
              + " get no timeout until those end; a breaker on the rule prevents this");
      return invoker.call(driver, arguments);
    }
    ConnectTimeoutTask task = new ConnectTimeoutTask();
    Thread thread = THREAD_FACTORY.newThread(() -> task.runConnect(invoker, driver, arguments));
    thread.setContextClassLoader(Thread.currentThread().getContextClassLoader());
    thread.start();
    Object result;
    try {
      result = task.awaitResult(timeoutNanos);
    } catch (Throwable e) {
      // The driver is already connecting, so the call continues without its timeout.
      result = task.resultFuture.join();
      InternalErrors.report("waiting for a driver", e);
    }
    if (result instanceof Throwable) {
      throw (Throwable) result;
    }
    return result;
  }

  private void runConnect(
      ProceedingJoinPoint.OriginalMethodInvoker invoker,
      Object driver,
      @Nullable Object[] arguments) {
    Object result;
    try {
      JdbcThreadState.current().suppress(JdbcThreadState.ALL);
      result = invoker.call(driver, arguments);
    } catch (Throwable e) {
      result = e;
    }
    if (!resultFuture.complete(result)) {
      close(result);
      ABANDONED_CONNECT_COUNT.decrementAndGet();
    }
  }

  /** Waits uninterruptibly, as the driver's {@code connect} would. */
  private @Nullable Object awaitResult(long timeoutNanos) throws Exception {
    long deadlineNanos = System.nanoTime() + timeoutNanos;
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return resultFuture.get(deadlineNanos - System.nanoTime(), NANOSECONDS);
        } catch (InterruptedException e) {
          interrupted = true;
        } catch (TimeoutException e) {
          if (resultFuture.complete(
              JdbcOperation.createSqlTimeoutException("the driver did not connect in time"))) {
            ABANDONED_CONNECT_COUNT.incrementAndGet();
          }
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  static void close(@Nullable Object result) {
    try {
      if (result instanceof Connection) {
        ((Connection) result).close();
      }
    } catch (SQLException | RuntimeException e) {
      // There is no caller to report the failure to.
    }
  }
}
