package dev.weir.adapter.jdbc;

/** Suppresses guarding in a method where a driver may execute internal statements. */
final class DriverStatementAdvice extends SuppressionAdvice {
  DriverStatementAdvice() {
    super(JdbcThreadState.STATEMENTS);
  }

  @Override
  protected boolean appliesToClass(String className) {
    return !HikariProxies.isProxyClass(className);
  }
}
