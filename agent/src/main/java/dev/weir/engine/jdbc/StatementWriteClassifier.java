package dev.weir.engine.jdbc;

import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.context.TransactionState;
import dev.weir.engine.context.WriteScope;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Determines what an executed statement has written, for every driver. An adapter supplies the
 * driver-specific details.
 */
public final class StatementWriteClassifier {
  /** Data, constraint, rollback and syntax errors, after which nothing of a statement remains. */
  private static final String[] NOT_APPLIED_STATE_CLASSES = {"22", "23", "40", "42"};

  private static final String COMPLETION_UNKNOWN_STATE = "40003";

  private StatementWriteClassifier() {}

  /** Whether {@link #recordStatement} is needed for a statement that Weir has not cancelled. */
  public static boolean isTracked(ThreadContext threadContext, SqlStatementType statementType) {
    return statementType.mayWrite()
        || statementType.controlsTransaction()
        || threadContext.tracksAttempts();
  }

  /**
   * Call it before a statement is sent, since another thread may check for writes while it runs.
   */
  public static void recordStart(
      ThreadContext threadContext, SqlStatementType statementType, boolean hasReadOnlyRule) {
    if (statementType.mayWrite() && !hasReadOnlyRule && !threadContext.isReadOnly()) {
      WriteScope.countWrite(threadContext.writeScope);
    }
  }

  /**
   * Records a statement that has returned or thrown.
   *
   * @param transaction the one that it ran in, or null if it was auto-committed
   * @param hasAtomicStatements whether the database is known to undo all of a failed statement
   * @param hasImplicitCommits whether DDL or a procedure may commit a transaction there
   */
  public static void recordStatement(
      ThreadContext threadContext,
      SqlStatementType statementType,
      boolean hasReadOnlyRule,
      @Nullable TransactionState transaction,
      @Nullable Throwable thrown,
      boolean hasAtomicStatements,
      boolean hasImplicitCommits) {
    boolean isWrite = statementType.mayWrite() && !hasReadOnlyRule && !threadContext.isReadOnly();
    if (transaction != null) {
      transaction.recordStatement(threadContext, isWrite, thrown != null);
      // An ORM flushes its caller's writes before a query, also one in a read-only method.
      WriteScope scope = threadContext.writeScope;
      if (statementType.mayWrite() && !hasReadOnlyRule && scope != null && scope.hasWriteBuffer()) {
        transaction.recordWrite(threadContext);
      }
    }
    boolean wasUndone = hasAtomicStatements && statementType.isAtomic() && isNotApplied(thrown);
    if (isWrite
        && (transaction == null ? !wasUndone : statementType.mayCommit(hasImplicitCommits))) {
      threadContext.recordIrreversibleWrite();
    }
  }

  private static boolean isNotApplied(@Nullable Throwable thrown) {
    String state = getSqlState(thrown);
    for (String stateClass : NOT_APPLIED_STATE_CLASSES) {
      if (state.startsWith(stateClass)) {
        return !state.equals(COMPLETION_UNKNOWN_STATE);
      }
    }
    return false;
  }

  /** Whether {@code thrown}, from a commit, proves that the transaction was rolled back. */
  public static boolean isRolledBack(@Nullable Throwable thrown) {
    String state = getSqlState(thrown);
    return state.startsWith("40") && !state.equals(COMPLETION_UNKNOWN_STATE);
  }

  /** Returns an empty string if {@code thrown} has none. */
  static String getSqlState(@Nullable Throwable thrown) {
    String state = thrown instanceof SQLException ? ((SQLException) thrown).getSQLState() : null;
    return state == null ? "" : state;
  }
}
