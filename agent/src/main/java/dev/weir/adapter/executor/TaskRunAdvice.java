package dev.weir.adapter.executor;

import dev.weir.adapter.spi.WeakIdentityMap;
import dev.weir.engine.context.TaskContext;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/** Makes a task's {@link TaskContext} current while the task runs. */
final class TaskRunAdvice extends MethodAdvice {
  private final WeakIdentityMap<TaskContext> contexts;
  private final ExecutorModule.Role role;

  TaskRunAdvice(WeakIdentityMap<TaskContext> contexts, ExecutorModule.Role role) {
    this.contexts = contexts;
    this.role = role;
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    if (role == ExecutorModule.Role.AFTER_EXECUTE) {
      TaskContext.exitAll();
      return null;
    }
    Object task = role == ExecutorModule.Role.BEFORE_EXECUTE ? arguments[1] : self;
    // Only a lookup that finds the task takes a lock.
    TaskContext context = task == null || contexts.isEmpty() ? null : contexts.get(task);
    if (task == null || context == null || contexts.remove(task) == null) {
      return null;
    }
    context.enter();
    return role == ExecutorModule.Role.FORK_JOIN_EXECUTE ? context : null;
  }

  @Override
  protected @Nullable Object onExit(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
    ((TaskContext) token).exit();
    return result;
  }
}
