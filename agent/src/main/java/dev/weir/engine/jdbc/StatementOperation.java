package dev.weir.engine.jdbc;

import dev.weir.engine.execution.Attempt;
import dev.weir.engine.execution.Execution;
import dev.weir.engine.execution.ExecutionResult;
import dev.weir.engine.metrics.SkipReason;
import dev.weir.rule.RetrySpec;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a statement may be aborted or retried, for every driver. An adapter supplies the
 * driver-specific details.
 */
public abstract class StatementOperation extends JdbcOperation {
  private boolean hasRetry;

  /** Executes the statement once. */
  protected abstract @Nullable Object execute(Attempt attempt) throws Throwable;

  protected abstract SqlStatementType getStatementType();

  protected abstract boolean isAutoCommit();

  /**
   * Whether the statement ran in a transaction of its own. SQL can open a transaction even under
   * auto-commit.
   */
  protected abstract boolean ranInOwnTransaction();

  /** Whether its parameters can be sent again. */
  protected abstract boolean isReplayable();

  /** Whether tests show that the database undoes all of a statement that it rolls back. */
  protected abstract boolean hasAtomicStatements();

  /**
   * Whether {@link #ranInOwnTransaction} may be called, which a driver can only determine before
   * execution.
   */
  protected final boolean hasRetry() {
    return hasRetry;
  }

  @Override
  public final void attachExecution(Execution execution) {
    hasRetry = execution.retryRule != null;
  }

  /** Under auto-commit, each part of a batch or a procedure may commit by itself. */
  @Override
  public final boolean isAbortable() {
    return !isAutoCommit() || !getStatementType().hasSeveralParts();
  }

  @Override
  protected final @Nullable Object run(Attempt attempt) throws Throwable {
    if (attempt.isStopped()) {
      throw createSqlTimeoutException("the timeout expired before the statement was sent");
    }
    return execute(attempt);
  }

  @Override
  protected final Throwable createTimeoutException(String message, @Nullable Throwable thrown) {
    if (thrown == null) {
      return createSqlTimeoutException(message);
    }
    thrown.addSuppressed(createSqlTimeoutException(message));
    return thrown;
  }

  @Override
  protected final boolean keepsLateValue() {
    return true;
  }

  @Override
  protected final boolean isRetryable(
      RetrySpec retrySpec, ExecutionResult result, boolean hasFailed) {
    String state = StatementWriteClassifier.getSqlState(result.thrown);
    return (state.equals("40001") || state.equals("40P01")) && getStatementType().isAtomic();
  }

  @Override
  protected final @Nullable SkipReason findRetrySkipReason(ExecutionResult result) {
    if (!ranInOwnTransaction()) {
      return SkipReason.OPEN_TRANSACTION;
    }
    if (!hasAtomicStatements()) {
      return SkipReason.UNTESTED_DATABASE;
    }
    return isReplayable() ? null : SkipReason.ONE_SHOT_INPUT;
  }
}
