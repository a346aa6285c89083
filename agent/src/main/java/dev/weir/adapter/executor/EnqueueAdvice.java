package dev.weir.adapter.executor;

import dev.weir.adapter.spi.WeakIdentityMap;
import dev.weir.engine.context.TaskContext;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/** Reports an element of a blocking queue, unless it is a task that a JDK executor is queueing. */
final class EnqueueAdvice extends MethodAdvice {
  private final WeakIdentityMap<TaskContext> contexts;

  EnqueueAdvice(WeakIdentityMap<TaskContext> contexts) {
    this.contexts = contexts;
  }

  @Override
  protected boolean appliesToClass(String className) {
    return className.startsWith("java.");
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    Object element = arguments[0];
    if (element != null && TaskContext.isInAttempt() && contexts.get(element) == null) {
      TaskContext.recordUntrackedHandoff(element);
    }
    return null;
  }
}
