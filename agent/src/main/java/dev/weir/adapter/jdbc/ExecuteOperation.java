package dev.weir.adapter.jdbc;

import dev.weir.engine.execution.Attempt;
import dev.weir.engine.execution.Execution;
import dev.weir.engine.execution.InvocationRecord;
import dev.weir.engine.jdbc.SqlStatementType;
import dev.weir.engine.jdbc.StatementOperation;
import dev.weir.event.InternalErrors;
import dev.weir.time.AgentScheduler;
import dev.weir.weave.ProceedingJoinPoint;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** The guarded operation for one {@code execute} call by the application. */
final class ExecuteOperation extends StatementOperation {
  private final AgentScheduler scheduler;
  private final DatabaseResolver databaseResolver;
  private final Execution execution;
  private final ConnectionInfo connectionInfo;
  private final Statement statement;
  private final Connection connection;
  private final SqlStatementType statementType;
  private final boolean isReplayable;
  private final @Nullable Object[] arguments;
  private final ProceedingJoinPoint.OriginalMethodInvoker invoker;
  private final boolean isAutoCommit;

  /**
   * The innermost connection seen so far, with a known driver's statement or else the
   * application's.
   */
  private volatile ActiveStatement activeStatement;

  private boolean inTransaction;
  private @Nullable StatementCanceller activeCanceller;

  ExecuteOperation(
      AgentScheduler scheduler,
      DatabaseResolver databaseResolver,
      Execution execution,
      ConnectionInfo connectionInfo,
      Statement statement,
      SqlStatementType statementType,
      boolean isReplayable,
      @Nullable Object[] arguments,
      ProceedingJoinPoint joinPoint)
      throws SQLException, ReflectiveOperationException {
    this.scheduler = scheduler;
    this.connectionInfo = connectionInfo;
    this.statement = statement;
    this.databaseResolver = databaseResolver;
    this.execution = execution;
    this.statementType = statementType;
    this.isReplayable = isReplayable;
    this.arguments = arguments;
    invoker = joinPoint.linkInvoker(false);
    connection = statement.getConnection();
    isAutoCommit = connection.getAutoCommit();
    activeStatement = new ActiveStatement(DriverDialect.OTHER, statement, connection);
    inTransaction = connectionInfo.getOpenTransaction() != null;
  }

  /**
   * Called just before each statement that the application's statement wraps is executed. Returns
   * whether {@code delegate} is the driver's statement.
   */
  boolean onDelegateExecute(Statement delegate) {
    if (activeStatement.dialect == DriverDialect.OTHER) {
      updateActiveStatement(DriverDialect.of(delegate), delegate);
    }
    return activeStatement.dialect != DriverDialect.OTHER && activeStatement.statement == delegate;
  }

  /**
   * Stops cancelling: as the error propagates, a pool may validate the connection, and a cancel
   * must not hit that query.
   */
  void onDriverFailure() {
    if (activeCanceller != null) {
      activeCanceller.stop();
    }
  }

  private void updateActiveStatement(DriverDialect dialect, Statement delegate) {
    try {
      Connection physicalConnection = delegate.getConnection();
      if (dialect == DriverDialect.OTHER) {
        activeStatement =
            new ActiveStatement(
                dialect, statement, physicalConnection == null ? connection : physicalConnection);
        return;
      }
      activeStatement = new ActiveStatement(dialect, delegate, physicalConnection);
      if (hasRetry() && isAutoCommit) {
        inTransaction = dialect.isInTransaction(physicalConnection);
      }
    } catch (SQLException e) {
      // The statement is closed, which the driver reports to the application.
    } catch (RuntimeException e) {
      InternalErrors.report("reading a driver's transaction state", e);
    }
  }

  @Override
  protected InvocationRecord getInvocationRecord() {
    return invoker;
  }

  @Override
  protected @Nullable Object execute(Attempt attempt) throws Throwable {
    Lock lock;
    if (attempt.timeoutNanos == 0) {
      lock = connectionInfo.executionLock.readLock();
      lock.lock();
    } else {
      lock = connectionInfo.executionLock.writeLock();
      lockWithTimeout(lock, attempt);
    }
    try {
      return executeTracked(attempt);
    } finally {
      lock.unlock();
    }
  }

  /**
   * Waits for other threads' statements on the connection. An interrupt would not end the driver's
   * wait either.
   */
  private static void lockWithTimeout(Lock lock, Attempt attempt) throws SQLException {
    boolean wasInterrupted = false;
    try {
      for (boolean isLocked = lock.tryLock(); !isLocked; ) {
        if (attempt.isStopped()) {
          throw createSqlTimeoutException(
              "the timeout expired while another thread was using the connection");
        }
        try {
          isLocked = lock.tryLock(attempt.clampTimeoutMillis(0), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
          wasInterrupted = true;
        }
      }
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private @Nullable Object executeTracked(Attempt attempt) throws Throwable {
    JdbcThreadState threadState = JdbcThreadState.current();
    onDelegateExecute(statement);
    TrackedStatement tracked =
        TrackedStatement.begin(
            threadState,
            databaseResolver,
            connectionInfo,
            statement,
            statementType,
            execution.hasReadOnlyRule());
    threadState.executeOperation = this;
    Throwable thrown = null;
    try {
      return attempt.timeoutNanos == 0
          ? invoker.call(statement, arguments)
          : executeWithTimeout(attempt);
    } catch (Throwable e) {
      thrown = e;
      throw e;
    } finally {
      threadState.executeOperation = null;
      tracked.end(thrown, attempt.isStopped());
    }
  }

  private @Nullable Object executeWithTimeout(Attempt attempt) throws Throwable {
    long networkTimeoutMillis =
        (long) attempt.clampTimeoutMillis(0) + StatementCanceller.GRACE_PERIOD_MILLIS;
    int originalTimeoutMillis =
        connectionInfo.shortenNetworkTimeout(
            connection, (int) Math.min(Integer.MAX_VALUE, networkTimeoutMillis));
    StatementCanceller canceller =
        new StatementCanceller(
            scheduler, () -> activeStatement, arguments.length > 0 ? (String) arguments[0] : null);
    activeCanceller = canceller;
    try {
      attempt.setAbortAction(canceller::start);
      return invoker.call(statement, arguments);
    } finally {
      canceller.stop();
      connectionInfo.restoreNetworkTimeout(
          connection, activeStatement.connection, originalTimeoutMillis);
    }
  }

  @Override
  protected SqlStatementType getStatementType() {
    return statementType;
  }

  @Override
  protected boolean hasAtomicStatements() {
    return activeStatement.dialect != DriverDialect.OTHER;
  }

  @Override
  protected boolean isAutoCommit() {
    return isAutoCommit;
  }

  @Override
  protected boolean ranInOwnTransaction() {
    return isAutoCommit && !inTransaction;
  }

  @Override
  protected boolean isReplayable() {
    return isReplayable;
  }
}
