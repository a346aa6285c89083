package dev.weir.adapter.executor;

import dev.weir.engine.context.TaskContext;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/** Reports each thread that a method's attempt starts, since it may write after the attempt. */
final class ThreadStartAdvice extends MethodAdvice {
  @Override
  protected boolean appliesToClass(String className) {
    return className.startsWith("java.lang.");
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    if (self != null) {
      TaskContext.recordThreadStart((Thread) self);
    }
    return null;
  }
}
