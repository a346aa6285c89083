package dev.weir.adapter.jdbc;

import dev.weir.engine.context.ThreadContext;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Records {@code addBatch}: the caller may execute the batch after the attempt has failed. */
final class AddBatchAdvice extends MethodAdvice {
  @Override
  protected boolean appliesToClass(String className) {
    return !HikariProxies.isProxyClass(className);
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    JdbcThreadState threadState = JdbcThreadState.current();
    ThreadContext threadContext = threadState.threadContext;
    // Only the outermost statement is recorded, because a statement cache keeps the driver's
    // statement open.
    if (self == null
        || !threadContext.tracksAttempts()
        || threadState.isSuppressed(JdbcThreadState.BATCHES)) {
      return null;
    }
    threadContext.recordWriteBuffer(self, AddBatchAdvice::isOpen);
    threadState.suppress(JdbcThreadState.BATCHES);
    return threadState;
  }

  @Override
  protected @Nullable Object onExit(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
    recover(token, self);
    return result;
  }

  @Override
  protected void recover(Object token, @Nullable Object self) {
    ((JdbcThreadState) token).unsuppress(JdbcThreadState.BATCHES);
  }

  private static boolean isOpen(Object statement) {
    try {
      return !((Statement) statement).isClosed();
    } catch (SQLException | AbstractMethodError e) {
      return true;
    }
  }
}
