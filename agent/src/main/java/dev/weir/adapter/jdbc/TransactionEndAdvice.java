package dev.weir.adapter.jdbc;

import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.context.TransactionState;
import dev.weir.engine.jdbc.JdbcOperation;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * Records the end of a connection's transaction, and fails the commit of one that Weir's cancel has
 * aborted. It is entered at every layer of pools and proxies, and acts on those that have a {@link
 * ConnectionInfo}.
 */
final class TransactionEndAdvice extends MethodAdvice {
  private final DatabaseResolver databaseResolver;
  private final JdbcModule.Role role;

  TransactionEndAdvice(DatabaseResolver databaseResolver, JdbcModule.Role role) {
    this.databaseResolver = databaseResolver;
    this.role = role;
  }

  @Override
  protected boolean appliesToClass(String className) {
    return role == JdbcModule.Role.DISCONNECT || !HikariProxies.isProxyClass(className);
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    if (self == null) {
      return null;
    }
    if (role == JdbcModule.Role.AUTO_COMMIT || role == JdbcModule.Role.DISCONNECT) {
      boolean isManual = role == JdbcModule.Role.AUTO_COMMIT && !Boolean.TRUE.equals(arguments[0]);
      ThreadContext.current().setManualCommit(isManual);
      if (isManual) {
        return null;
      }
    }
    ConnectionInfo connectionInfo = databaseResolver.findConnectionInfo(self);
    TransactionState transaction =
        connectionInfo == null ? null : connectionInfo.getOpenTransaction();
    // With auto-commit on already, the call changes nothing, even if SQL has begun a transaction.
    if (connectionInfo == null
        || transaction == null
        || (role == JdbcModule.Role.AUTO_COMMIT && isAutoCommit((Connection) self))) {
      return null;
    }
    if (role == JdbcModule.Role.DISCONNECT) {
      return connectionInfo;
    }
    // The lock comes first, since another thread's statement may be about to be cancelled.
    Lock lock = connectionInfo.executionLock.readLock();
    lock.lock();
    boolean commits = role == JdbcModule.Role.COMMIT || role == JdbcModule.Role.AUTO_COMMIT;
    boolean proceeds = false;
    try {
      proceeds = !commits || !transaction.isAborted();
      return proceeds ? connectionInfo : rollBackAborted((Connection) self, transaction);
    } finally {
      if (!proceeds) {
        lock.unlock();
      }
    }
  }

  private static boolean isAutoCommit(Connection connection) {
    try {
      return connection.getAutoCommit();
    } catch (SQLException e) {
      return false;
    }
  }

  private SQLException rollBackAborted(Connection connection, TransactionState transaction) {
    SQLException aborted = JdbcOperation.createAbortedCommitException();
    try {
      connection.rollback();
      transaction.recordRollback(ThreadContext.current());
      if (role == JdbcModule.Role.AUTO_COMMIT) {
        // A pool records the new mode, and would otherwise hand out the connection in the old mode.
        connection.setAutoCommit(true);
      }
    } catch (SQLException e) {
      aborted.addSuppressed(e);
    }
    return aborted;
  }

  @Override
  protected @Nullable Object onExit(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
    ConnectionInfo connectionInfo = (ConnectionInfo) token;
    if (self != null) {
      recordEnd(connectionInfo, (Connection) self, thrown);
    }
    recover(connectionInfo, self);
    return result;
  }

  @Override
  protected void recover(Object token, @Nullable Object self) {
    if (role != JdbcModule.Role.DISCONNECT) {
      ((ConnectionInfo) token).executionLock.readLock().unlock();
    }
  }

  private void recordEnd(
      ConnectionInfo connectionInfo, Connection connection, @Nullable Throwable thrown) {
    ThreadContext threadContext = ThreadContext.current();
    if (role == JdbcModule.Role.ROLLBACK) {
      connectionInfo.endWithRollback(threadContext, connection, thrown);
    } else if (role == JdbcModule.Role.SAVEPOINT_ROLLBACK) {
      TransactionState transaction = connectionInfo.getOpenTransaction();
      if (transaction != null && thrown == null) {
        transaction.recordSavepointRollback();
      }
    } else if (role != JdbcModule.Role.DISCONNECT) {
      connectionInfo.endWithCommit(threadContext, thrown);
    } else if (ConnectionInfo.isClosed(connection)) {
      connectionInfo.endWithClose(JdbcThreadState.current());
    }
  }
}
