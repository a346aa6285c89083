package dev.weir.adapter.jdbc;

import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.context.TransactionState;
import dev.weir.engine.jdbc.StatementWriteClassifier;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * The state of one connection. Must not reference the connection, which is its key in a weak map.
 */
final class ConnectionInfo {
  /** Returned by {@link #shortenNetworkTimeout} if there is nothing to restore. */
  static final int UNCHANGED = -1;

  final DatabaseInfo database;

  /** Whether an SQL statement has begun a transaction that is still open. */
  volatile boolean hasExplicitTransaction;

  /** The latest transaction that has run a tracked statement. It may have ended. */
  volatile @Nullable TransactionState transaction;

  /** Null unless this is a driver's connection rather than a pool or proxy wrapper. */
  volatile @Nullable DriverDialect driverDialect;

  /**
   * A cancel, an abort and a network timeout hit whatever runs on the connection. So a statement
   * with a time limit holds the write lock, and other statements and commits hold the read lock.
   */
  final ReadWriteLock executionLock = new ReentrantReadWriteLock();

  ConnectionInfo(DatabaseInfo database) {
    this.database = database;
  }

  @Nullable TransactionState getOpenTransaction() {
    TransactionState latestTransaction = transaction;
    return latestTransaction != null && latestTransaction.isOpen() ? latestTransaction : null;
  }

  /** {@code thrown} is what the commit threw. */
  void endWithCommit(ThreadContext threadContext, @Nullable Throwable thrown) {
    hasExplicitTransaction = false;
    TransactionState openTransaction = getOpenTransaction();
    if (openTransaction != null && StatementWriteClassifier.isRolledBack(thrown)) {
      openTransaction.recordRollback(threadContext);
    } else if (openTransaction != null) {
      openTransaction.recordCommit(threadContext);
    }
  }

  /** A rollback that has thrown leaves the transaction open, until its connection is closed. */
  void endWithRollback(
      ThreadContext threadContext, Connection connection, @Nullable Throwable thrown) {
    TransactionState openTransaction = getOpenTransaction();
    hasExplicitTransaction &= thrown != null;
    if (openTransaction == null || thrown != null) {
      return;
    }
    DriverDialect dialect = driverDialect;
    if (dialect != null
        && openTransaction.hasOpenWrite()
        && threadContext.tracksAttempts()
        && dialect.isRollbackIncomplete(connection)) {
      openTransaction.recordCommit(threadContext);
    } else {
      openTransaction.recordRollback(threadContext);
    }
  }

  /** Closing a pool's handle ends nothing, and nor does closing an enlisted connection. */
  void endWithClose(JdbcThreadState threadState) {
    TransactionState openTransaction = getOpenTransaction();
    XaBranches branches = threadState.xaBranches;
    if (openTransaction == null
        || driverDialect == null
        || (branches != null && branches.isEnlisted(openTransaction))) {
      return;
    }
    if (driverDialect == DriverDialect.OTHER) {
      // Some drivers, such as Oracle's, commit on close.
      openTransaction.recordCommit(threadState.threadContext);
    } else {
      openTransaction.recordRollback(threadState.threadContext);
    }
  }

  /**
   * Returns the original network timeout for {@link #restoreNetworkTimeout}, or {@link #UNCHANGED}.
   */
  int shortenNetworkTimeout(Connection connection, int timeoutMillis) {
    if (database.lacksNetworkTimeout) {
      return UNCHANGED;
    }
    try {
      int originalTimeoutMillis = connection.getNetworkTimeout();
      if (originalTimeoutMillis == 0 || originalTimeoutMillis > timeoutMillis) {
        connection.setNetworkTimeout(Runnable::run, timeoutMillis);
        return originalTimeoutMillis;
      }
    } catch (SQLException | RuntimeException | AbstractMethodError e) {
      database.lacksNetworkTimeout = !isClosed(connection);
    }
    return UNCHANGED;
  }

  /**
   * Calls {@code isClosed} only on {@code physicalConnection}, because DBCP would open a
   * replacement connection for that call.
   */
  void restoreNetworkTimeout(
      Connection connection, Connection physicalConnection, int originalTimeoutMillis) {
    if (originalTimeoutMillis == UNCHANGED) {
      return;
    }
    try {
      if (!isClosed(physicalConnection)) {
        connection.setNetworkTimeout(Runnable::run, originalTimeoutMillis);
      }
    } catch (SQLException | RuntimeException e) {
      // The application must receive the statement's outcome, not this failure.
    }
  }

  static boolean isClosed(Connection connection) {
    try {
      return connection.isClosed();
    } catch (SQLException e) {
      return true;
    }
  }
}
