package dev.weir.adapter.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.weir.event.InternalErrors;
import dev.weir.event.OneTimeWarnings;
import dev.weir.time.AgentScheduler;
import java.sql.SQLException;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Cancels one execution of a statement. Repeats the cancel, because one that arrives before the
 * statement is lost, and finally aborts the connection.
 *
 * <p>No cancel or abort starts after {@link #stop}, and the caller does not continue with an open
 * connection while one is in progress. They therefore cannot affect the connection's next
 * statement.
 */
final class StatementCanceller {
  /**
   * The time allowed for a cancel to take effect before the network timeout closes the connection.
   */
  static final int GRACE_PERIOD_MILLIS = 3000;

  /**
   * For cases where the network timeout has no effect: a driver without one, a blocked write, or
   * slowly arriving rows.
   */
  private static final int ABORT_DELAY_MILLIS = GRACE_PERIOD_MILLIS + 1000;

  private static final int INITIAL_REPEAT_DELAY_MILLIS = 100;
  private static final int MAX_REPEAT_DELAY_MILLIS = 5000;

  /** One cancel and one abort. */
  private static final int MAX_CONCURRENT_ACTIONS = 2;

  private final AgentScheduler scheduler;
  private final Supplier<ActiveStatement> statementSupplier;

  /** Null if the statement is prepared or a batch. */
  private final @Nullable String sql;

  private final Semaphore actionPermits = new Semaphore(MAX_CONCURRENT_ACTIONS);
  private volatile boolean isStarted;
  private volatile boolean isStopped;

  StatementCanceller(
      AgentScheduler scheduler, Supplier<ActiveStatement> statementSupplier, @Nullable String sql) {
    this.sql = sql;
    this.scheduler = scheduler;
    this.statementSupplier = statementSupplier;
  }

  void start() {
    isStarted = true;
    scheduleAction(0, () -> cancel(INITIAL_REPEAT_DELAY_MILLIS));
    scheduleAction(ABORT_DELAY_MILLIS, this::abortConnection);
  }

  private void scheduleAction(int delayMillis, Runnable action) {
    scheduler.schedule(
        MILLISECONDS.toNanos(delayMillis),
        () -> {
          if (!isStopped) {
            scheduler.blockingAbortExecutor.execute(() -> runAction(action));
          }
        });
  }

  private void runAction(Runnable action) {
    // Some drivers cancel through a separate connection and statement.
    JdbcThreadState threadState = JdbcThreadState.current();
    int suppressedKinds = threadState.suppress(JdbcThreadState.ALL);
    boolean acquired = actionPermits.tryAcquire();
    try {
      if (acquired && !isStopped) {
        action.run();
      }
    } finally {
      actionPermits.release(acquired ? 1 : 0);
      threadState.unsuppress(suppressedKinds);
    }
  }

  private void cancel(int repeatDelayMillis) {
    ActiveStatement activeStatement = statementSupplier.get();
    try {
      activeStatement.dialect.cancel(activeStatement);
    } catch (SQLException | RuntimeException e) {
      // The next cancel may succeed, and the abort is still scheduled.
    }
    scheduleAction(
        repeatDelayMillis, () -> cancel(Math.min(MAX_REPEAT_DELAY_MILLIS, repeatDelayMillis * 2)));
  }

  private void abortConnection() {
    ActiveStatement activeStatement = statementSupplier.get();
    try {
      activeStatement.connection.abort(Runnable::run);
    } catch (SQLException | RuntimeException | AbstractMethodError e) {
      OneTimeWarnings.warnOnce(
          "cannot abort a "
              + activeStatement.connection.getClass().getName()
              + ", so a statement that ignores its cancel may outlast its timeout");
    }
  }

  /** Call on the statement's thread as soon as the statement returns. Never throws. */
  void stop() {
    if (isStopped) {
      return;
    }
    isStopped = true;
    ActiveStatement activeStatement = statementSupplier.get();
    try {
      if (!isStarted || ConnectionInfo.isClosed(activeStatement.connection)) {
        return;
      }
      if (awaitIdle()) {
        activeStatement.dialect.withdrawCancel(activeStatement, sql);
      } else {
        // A cancel that is still in flight could arrive at any time.
        abortConnection();
      }
    } catch (RuntimeException e) {
      InternalErrors.report("ending a cancel", e);
    }
  }

  private boolean awaitIdle() {
    long deadlineNanos = System.nanoTime() + MILLISECONDS.toNanos(GRACE_PERIOD_MILLIS);
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return actionPermits.tryAcquire(
              MAX_CONCURRENT_ACTIONS, deadlineNanos - System.nanoTime(), NANOSECONDS);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
