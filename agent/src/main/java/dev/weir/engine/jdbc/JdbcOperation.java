package dev.weir.engine.jdbc;

import dev.weir.engine.admission.Rejection;
import dev.weir.engine.context.TransactionState;
import dev.weir.engine.execution.ExecutionResult;
import dev.weir.engine.execution.GuardedOperation;
import dev.weir.engine.plan.OutcomeClassifier;
import dev.weir.engine.plan.RejectionExceptions;
import dev.weir.rule.RetrySpec;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.SQLTransientConnectionException;
import org.jspecify.annotations.Nullable;

/**
 * The behavior that all JDBC operations share. By itself it is the policy for getting a connection;
 * {@link StatementOperation} narrows it.
 *
 * <p>Weir's own exceptions have SQLState class 53, insufficient resources. Class 08 and {@code
 * SQLTimeoutException} make pools evict the connection, and some drivers commit on that.
 */
public abstract class JdbcOperation extends GuardedOperation {
  private static final String REJECTED_STATE = "53R00";
  private static final String TIMED_OUT_STATE = "53T00";
  private static final String INJECTED_FAULT_STATE = "53D00";
  private static final String ROLLED_BACK_STATE = "40000";

  public static SQLException toSqlException(Rejection rejection) {
    return RejectionExceptions.register(
        new SQLTransientConnectionException(rejection.getMessage(), REJECTED_STATE));
  }

  /**
   * Creates the exception for a call that Weir has timed out without an exception from the driver.
   */
  public static SQLException createSqlTimeoutException(String message) {
    return new SQLTransientConnectionException(message, TIMED_OUT_STATE);
  }

  /** For the commit of a transaction that {@link TransactionState#isAborted}. */
  public static SQLException createAbortedCommitException() {
    return new SQLTransactionRollbackException(
        "the transaction was rolled back, since a rule's time limit stopped a part of its work",
        ROLLED_BACK_STATE);
  }

  /** Whether {@code thrown} or one of its causes is an {@code SQLException} that is not Weir's. */
  static boolean isFromDriver(Throwable thrown) {
    for (Throwable cause : OutcomeClassifier.getCausalChain(thrown)) {
      String state = StatementWriteClassifier.getSqlState(cause);
      if (cause instanceof SQLException
          && !state.equals(REJECTED_STATE)
          && !state.equals(TIMED_OUT_STATE)
          && !state.equals(INJECTED_FAULT_STATE)) {
        return true;
      }
    }
    return false;
  }

  @Override
  protected final Throwable createRejectionException(String message) {
    return new SQLTransientConnectionException(message, REJECTED_STATE);
  }

  @Override
  protected final Throwable createInjectedException(String message) {
    return new SQLTransientConnectionException(message, INJECTED_FAULT_STATE);
  }

  /** Wraps {@code thrown}, since a pool would report an interrupt that the caller did not cause. */
  @Override
  protected Throwable createTimeoutException(String message, @Nullable Throwable thrown) {
    return createSqlTimeoutException(message).initCause(thrown);
  }

  @Override
  protected boolean isRetryable(RetrySpec retrySpec, ExecutionResult result, boolean hasFailed) {
    return hasFailed;
  }

  @Override
  public final boolean isJdbc() {
    return true;
  }
}
