package dev.weir.adapter.jdbc;

import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.context.TransactionState;
import dev.weir.engine.jdbc.JdbcTransactionState;
import dev.weir.engine.jdbc.SqlStatementType;
import dev.weir.engine.jdbc.StatementWriteClassifier;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Tracks one execution of a statement to find the transaction that it ran in. A transaction belongs
 * to the driver's connection, because several pool handles may share that connection.
 */
final class TrackedStatement {
  private final JdbcThreadState threadState;
  private final DatabaseResolver databaseResolver;
  private final ConnectionInfo connectionInfo;
  private final SqlStatementType statementType;
  private final boolean hasReadOnlyRule;

  /** Read before a write, because it cannot be read from a broken connection afterwards. */
  private final boolean isManualCommit;

  /** The innermost statement seen so far, or the first that belongs to a known driver. */
  private Statement driverStatement;

  private DriverDialect dialect;

  private TrackedStatement(
      JdbcThreadState threadState,
      DatabaseResolver databaseResolver,
      ConnectionInfo connectionInfo,
      Statement statement,
      SqlStatementType statementType,
      boolean hasReadOnlyRule) {
    this.threadState = threadState;
    this.databaseResolver = databaseResolver;
    this.connectionInfo = connectionInfo;
    this.statementType = statementType;
    this.hasReadOnlyRule = hasReadOnlyRule;
    isManualCommit = statementType.mayWrite() && isManualCommit(statement);
    driverStatement = statement;
    dialect = DriverDialect.of(statement);
  }

  /** Registers {@code statement} as the thread's executing statement until {@link #end}. */
  static TrackedStatement begin(
      JdbcThreadState threadState,
      DatabaseResolver databaseResolver,
      ConnectionInfo connectionInfo,
      Statement statement,
      SqlStatementType statementType,
      boolean hasReadOnlyRule) {
    StatementWriteClassifier.recordStart(threadState.threadContext, statementType, hasReadOnlyRule);
    TrackedStatement tracked =
        new TrackedStatement(
            threadState,
            databaseResolver,
            connectionInfo,
            statement,
            statementType,
            hasReadOnlyRule);
    threadState.trackedStatement = tracked;
    return tracked;
  }

  private static boolean isManualCommit(Statement statement) {
    try {
      return !statement.getConnection().getAutoCommit();
    } catch (SQLException e) {
      return false;
    }
  }

  /** Called just before each statement that the application's statement wraps is executed. */
  void onDelegateExecute(Statement delegate) {
    if (dialect == DriverDialect.OTHER) {
      driverStatement = delegate;
      dialect = DriverDialect.of(delegate);
    }
  }

  /** {@code wasCancelled} means that one of Weir's time limits stopped the statement. */
  void end(@Nullable Throwable thrown, boolean wasCancelled) {
    threadState.trackedStatement = null;
    if (thrown == null
        && connectionInfo.getOpenTransaction() == null
        && !StatementWriteClassifier.isTracked(threadState.threadContext, statementType)) {
      return;
    }
    try {
      Connection connection = driverStatement.getConnection();
      ConnectionInfo driverConnectionInfo =
          databaseResolver.getDriverConnectionInfo(connection, connectionInfo.database, dialect);
      if (thrown != null && connection.isClosed()) {
        endOnClosedConnection(thrown);
      } else if (statementType == SqlStatementType.COMMIT) {
        driverConnectionInfo.endWithCommit(threadState.threadContext, thrown);
      } else if (statementType == SqlStatementType.ROLLBACK) {
        driverConnectionInfo.endWithRollback(threadState.threadContext, connection, thrown);
      } else {
        TransactionState transaction = findTransaction(connection, driverConnectionInfo, thrown);
        recordOutcome(transaction, thrown);
        if (transaction != null && thrown != null && wasCancelled) {
          dialect.recordCancel(connection, connectionInfo.database, transaction);
        }
      }
    } catch (SQLException e) {
      endOnClosedConnection(thrown);
    }
  }

  private void recordOutcome(@Nullable TransactionState transaction, @Nullable Throwable thrown) {
    StatementWriteClassifier.recordStatement(
        threadState.threadContext,
        statementType,
        hasReadOnlyRule,
        transaction,
        thrown,
        dialect != DriverDialect.OTHER,
        dialect != DriverDialect.POSTGRESQL);
    if (transaction != null
        && thrown == null
        && (statementType == SqlStatementType.ROLLBACK_TO_SAVEPOINT
            || statementType == SqlStatementType.ROLLBACK_AND_MORE)) {
      transaction.recordSavepointRollback();
    }
  }

  /** Returns null if the statement was auto-committed. */
  private @Nullable TransactionState findTransaction(
      Connection connection, ConnectionInfo driverConnectionInfo, @Nullable Throwable thrown)
      throws SQLException {
    ThreadContext threadContext = threadState.threadContext;
    if (thrown == null && dialect.commitsBefore(statementType)) {
      driverConnectionInfo.endWithCommit(threadContext, null);
    }
    TransactionState transaction = driverConnectionInfo.getOpenTransaction();
    driverConnectionInfo.hasExplicitTransaction |=
        statementType == SqlStatementType.BEGIN && thrown == null;
    boolean isInTransaction =
        dialect.isInTransaction(connection)
            || (dialect == DriverDialect.OTHER && driverConnectionInfo.hasExplicitTransaction)
            // A database that has rolled back by itself still has the application in a transaction.
            || (thrown != null && (transaction != null || !connection.getAutoCommit()));
    if (!isInTransaction) {
      if (transaction != null && statementType.mayWrite()) {
        transaction.recordCommit(threadContext);
      }
      return null;
    }
    if (transaction == null) {
      transaction = new JdbcTransactionState();
      driverConnectionInfo.transaction = transaction;
    }
    if (connectionInfo.transaction != transaction) {
      connectionInfo.transaction = transaction;
    }
    if (threadState.xaBranches != null) {
      threadState.xaBranches.enlist(transaction);
    }
    return transaction;
  }

  private void endOnClosedConnection(@Nullable Throwable thrown) {
    TransactionState transaction = connectionInfo.getOpenTransaction();
    if (transaction == null && isManualCommit) {
      transaction = new JdbcTransactionState();
    }
    recordOutcome(transaction, thrown);
    if (transaction == null) {
      return;
    }
    if (statementType == SqlStatementType.COMMIT || dialect == DriverDialect.OTHER) {
      transaction.recordCommit(threadState.threadContext);
    } else {
      transaction.recordRollback(threadState.threadContext);
    }
  }
}
