package dev.weir.adapter.jdbc;

import dev.weir.adapter.spi.WeakIdentityMap;
import dev.weir.engine.Engine;
import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.admission.Rejection;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.context.TransactionState;
import dev.weir.engine.execution.Execution;
import dev.weir.engine.execution.ExecutionResult;
import dev.weir.engine.jdbc.JdbcCallAttributes;
import dev.weir.engine.jdbc.JdbcOperation;
import dev.weir.engine.jdbc.SqlClassifier;
import dev.weir.engine.jdbc.SqlStatementType;
import dev.weir.engine.jdbc.StatementWriteClassifier;
import dev.weir.engine.plan.ActiveRuleSet;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.engine.plan.GuardChain;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import java.sql.CallableStatement;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Guards the outermost {@code execute}, where a rejection bypasses the pool's error handling. It
 * receives a {@link ProceedingJoinPoint} only once some rule may run a statement in an {@code
 * Execution}.
 */
final class StatementExecuteAdvice extends MethodAdvice {
  private final Engine engine;
  private final DatabaseResolver databaseResolver;
  private final WeakIdentityMap<PreparedStatementInfo> preparedStatements;
  private final boolean isBatch;

  StatementExecuteAdvice(
      Engine engine,
      DatabaseResolver databaseResolver,
      WeakIdentityMap<PreparedStatementInfo> preparedStatements,
      boolean isBatch) {
    this.isBatch = isBatch;
    this.engine = engine;
    this.databaseResolver = databaseResolver;
    this.preparedStatements = preparedStatements;
  }

  @Override
  protected boolean appliesToClass(String className) {
    return !HikariProxies.isProxyBaseClass(className);
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self, @Nullable Object[] arguments, @Nullable ProceedingJoinPoint joinPoint)
      throws ReflectiveOperationException {
    if (self == null) {
      return null;
    }
    JdbcThreadState threadState = JdbcThreadState.current();
    if (threadState.isSuppressed(JdbcThreadState.STATEMENTS)) {
      if (threadState.trackedStatement != null) {
        threadState.trackedStatement.onDelegateExecute((Statement) self);
      }
      ExecuteOperation outerOperation = threadState.executeOperation;
      return outerOperation != null && outerOperation.onDelegateExecute((Statement) self)
          ? outerOperation
          : null;
    }
    ActiveRuleSet rules = engine.getRules();
    if (!rules.guardsStatements()
        && !rules.tracksWrites()
        && !threadState.threadContext.hasTimeLimit()) {
      return null;
    }
    threadState.suppress(JdbcThreadState.STATEMENTS);
    Object token = null;
    try {
      token = guardCall(threadState, rules, (Statement) self, arguments, joinPoint);
      return token;
    } finally {
      if (token != threadState) {
        threadState.unsuppress(JdbcThreadState.STATEMENTS);
      }
    }
  }

  /**
   * Returns {@code threadState} to let the method run, or else an exception or a short-circuit
   * result.
   */
  private Object guardCall(
      JdbcThreadState threadState,
      ActiveRuleSet rules,
      Statement statement,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint)
      throws ReflectiveOperationException {
    String sqlArgument = arguments.length > 0 ? (String) arguments[0] : null;
    PreparedStatementInfo prepared =
        sqlArgument == null && rules.needsSql() ? preparedStatements.get(statement) : null;
    String sql = prepared == null ? sqlArgument : prepared.sql;
    ConnectionInfo connectionInfo =
        prepared == null
            ? databaseResolver.resolveConnectionInfo(statement)
            : prepared.getConnectionInfo(databaseResolver, statement);
    if (connectionInfo == null) {
      return threadState;
    }
    SqlStatementType statementType = classifyStatement(statement, sqlArgument, prepared);
    ThreadContext threadContext = threadState.threadContext;
    TransactionState transaction = connectionInfo.getOpenTransaction();
    if (transaction != null && statementType.startsWithCommit() && transaction.isAborted()) {
      return rollBackAborted(statement, connectionInfo, threadContext);
    }
    if (transaction != null) {
      threadContext.joinTransaction(transaction);
    }
    boolean isGuarded = !statementType.bypassesGuards();
    GuardChain guardChain =
        isGuarded ? connectionInfo.database.getGuardChain(rules, sql) : GuardChain.EMPTY;
    if (joinPoint != null
        && isGuarded
        && (guardChain.needsExecution() || threadContext.hasTimeLimit())) {
      Execution execution =
          Execution.of(
              engine,
              guardChain,
              new JdbcCallAttributes(threadContext, connectionInfo.database.name));
      if (execution != null) {
        boolean isReplayable = sqlArgument != null || (prepared != null && prepared.isReplayable);
        ExecuteOperation operation;
        try {
          operation =
              new ExecuteOperation(
                  engine.scheduler,
                  databaseResolver,
                  execution,
                  connectionInfo,
                  statement,
                  statementType,
                  isReplayable,
                  arguments,
                  joinPoint);
        } catch (SQLException e) {
          return threadState;
        }
        ExecutionResult result = execution.run(operation);
        if (!result.wasInvoked && !execution.hasReadOnlyRule()) {
          recordRejection(connectionInfo, statementType, threadContext);
        }
        return shortCircuit(result.value, result.thrown);
      }
      guardChain = GuardChain.EMPTY;
    }
    return admit(threadState, rules, guardChain, connectionInfo, statement, statementType);
  }

  private SqlStatementType classifyStatement(
      Statement statement, @Nullable String sqlArgument, @Nullable PreparedStatementInfo prepared) {
    if (isBatch) {
      return SqlStatementType.COMPOUND;
    }
    if (sqlArgument != null) {
      return SqlClassifier.classify(sqlArgument);
    }
    if (prepared != null) {
      return prepared.statementType;
    }
    return statement instanceof CallableStatement
        ? SqlStatementType.MAY_COMMIT
        : SqlStatementType.UNKNOWN;
  }

  /** Returns {@code threadState} to let the method run, or else the rejection. */
  private Object admit(
      JdbcThreadState threadState,
      ActiveRuleSet rules,
      GuardChain guardChain,
      ConnectionInfo connectionInfo,
      Statement statement,
      SqlStatementType statementType) {
    ThreadContext threadContext = threadState.threadContext;
    CallAttributes callAttributes =
        guardChain.readsAttributes()
            ? new JdbcCallAttributes(threadContext, connectionInfo.database.name)
            : CallAttributes.EMPTY;
    CallPermits permits = CallPermits.open(threadContext, guardChain, callAttributes);
    Rejection rejection = permits == null ? null : permits.admit(callAttributes);
    if (rejection != null) {
      recordRejection(connectionInfo, statementType, threadContext);
      return JdbcOperation.toSqlException(rejection);
    }
    threadState.holdPermits(permits);
    try {
      if ((rules.tracksWrites() || rules.retriesStatements())
          && StatementWriteClassifier.isTracked(threadContext, statementType)) {
        TrackedStatement.begin(
            threadState, databaseResolver, connectionInfo, statement, statementType, false);
      }
      if (rules.cancelsStatements()) {
        threadState.acquireLock(connectionInfo.executionLock.readLock());
      }
    } catch (RuntimeException | Error e) {
      threadState.trackedStatement = null;
      threadState.schedulePermitCleanup();
      throw e;
    }
    return threadState;
  }

  private static void recordRejection(
      ConnectionInfo connectionInfo, SqlStatementType statementType, ThreadContext threadContext) {
    TransactionState transaction = connectionInfo.getOpenTransaction();
    if (transaction != null && statementType.mayWrite()) {
      transaction.recordRejectedWrite(threadContext);
    }
  }

  /** Replaces an SQL {@code COMMIT}, which PostgreSQL would turn into a silent rollback. */
  private static SQLException rollBackAborted(
      Statement statement, ConnectionInfo connectionInfo, ThreadContext threadContext) {
    SQLException aborted = JdbcOperation.createAbortedCommitException();
    try (Statement rollback = statement.getConnection().createStatement()) {
      rollback.execute("rollback");
      connectionInfo.endWithRollback(threadContext, rollback.getConnection(), null);
    } catch (SQLException e) {
      aborted.addSuppressed(e);
    }
    return aborted;
  }

  @Override
  protected @Nullable Object onExit(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
    if (token instanceof ExecuteOperation) {
      if (thrown != null) {
        ((ExecuteOperation) token).onDriverFailure();
      }
      return result;
    }
    JdbcThreadState threadState = (JdbcThreadState) token;
    if (threadState.trackedStatement != null) {
      threadState.trackedStatement.end(thrown, false);
    }
    threadState.releaseLock();
    threadState.unsuppress(JdbcThreadState.STATEMENTS);
    threadState.releasePermits(thrown);
    return result;
  }

  @Override
  protected void recover(Object token, @Nullable Object self) {
    if (token instanceof JdbcThreadState) {
      ((JdbcThreadState) token).trackedStatement = null;
      ((JdbcThreadState) token).unsuppress(JdbcThreadState.STATEMENTS);
      ((JdbcThreadState) token).schedulePermitCleanup();
      ((JdbcThreadState) token).releaseLock();
    }
  }
}
