package dev.weir.adapter.jdbc;

import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/**
 * Suppresses guarding in a method whose nested JDBC calls do not come from the application. They
 * are neither counted nor rejected.
 */
class SuppressionAdvice extends MethodAdvice {
  private final int kinds;

  SuppressionAdvice(int kinds) {
    this.kinds = kinds;
  }

  @Override
  protected Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    return JdbcThreadState.current().suppress(kinds);
  }

  @Override
  protected @Nullable Object onExit(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
    JdbcThreadState.current().unsuppress((Integer) token);
    return result;
  }

  @Override
  protected void recover(Object token, @Nullable Object self) {
    JdbcThreadState.current().unsuppress((Integer) token);
  }
}
