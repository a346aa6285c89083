package dev.weir.adapter.jdbc;

import dev.weir.adapter.spi.WeakIdentityMap;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/**
 * Removes the SQL of a statement that is being closed. Otherwise the garbage collector would copy
 * and enqueue each entry, which costs more than the rest of a guarded statement.
 */
final class StatementCloseAdvice extends SuppressionAdvice {
  private final WeakIdentityMap<PreparedStatementInfo> preparedStatements;

  StatementCloseAdvice(WeakIdentityMap<PreparedStatementInfo> preparedStatements) {
    super(JdbcThreadState.STATEMENT_CLOSES);
    this.preparedStatements = preparedStatements;
  }

  /**
   * Removes on entry, because a statement cache may have given the statement to another thread by
   * the exit.
   */
  @Override
  protected Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    if (self != null && !JdbcThreadState.current().isSuppressed(JdbcThreadState.STATEMENT_CLOSES)) {
      preparedStatements.remove(self);
    }
    return super.onEnter(self, arguments, joinPoint);
  }
}
