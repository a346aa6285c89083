package dev.weir.adapter.jdbc;

import dev.weir.engine.context.ThreadContext;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/** Records a write that a driver makes without a statement, so that its transaction is unknown. */
final class BulkWriteAdvice extends MethodAdvice {
  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    ThreadContext.current().recordUntrackedWrite();
    return null;
  }
}
