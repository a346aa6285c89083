package dev.weir.adapter.jdbc;

import dev.weir.adapter.spi.WeakIdentityMap;
import dev.weir.engine.Engine;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/** Records the SQL of prepared and batched statements, which is not passed to {@code execute}. */
final class PrepareStatementAdvice extends MethodAdvice {
  private final Engine engine;
  private final WeakIdentityMap<PreparedStatementInfo> preparedStatements;

  PrepareStatementAdvice(Engine engine, WeakIdentityMap<PreparedStatementInfo> preparedStatements) {
    this.engine = engine;
    this.preparedStatements = preparedStatements;
  }

  @Override
  protected boolean appliesToClass(String className) {
    return !HikariProxies.isProxyBaseClass(className);
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    return engine.getRules().needsSql()
            && JdbcThreadState.current().suppress(JdbcThreadState.PREPARES) != 0
        ? arguments
        : null;
  }

  @Override
  protected @Nullable Object onExit(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
    JdbcThreadState.current().unsuppress(JdbcThreadState.PREPARES);
    String sql = (String) ((Object[]) token)[0];
    Object statement = result != null ? result : self;
    if (thrown == null && sql != null && statement != null) {
      preparedStatements.put(
          statement, new PreparedStatementInfo(sql, engine.getRules().retriesStatements()));
    }
    return result;
  }

  @Override
  protected void recover(Object token, @Nullable Object self) {
    JdbcThreadState.current().unsuppress(JdbcThreadState.PREPARES);
  }
}
