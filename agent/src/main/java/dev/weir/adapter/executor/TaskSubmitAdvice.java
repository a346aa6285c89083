package dev.weir.adapter.executor;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.weir.adapter.spi.WeakIdentityMap;
import dev.weir.engine.context.LibraryWork;
import dev.weir.engine.context.TaskContext;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/** Attaches the submitting thread's {@link TaskContext} to a task. */
final class TaskSubmitAdvice extends MethodAdvice {
  private final WeakIdentityMap<TaskContext> contexts;

  TaskSubmitAdvice(WeakIdentityMap<TaskContext> contexts) {
    this.contexts = contexts;
  }

  /** An override may wrap the task, and passes to the JDK's method the one that will run. */
  @Override
  protected boolean appliesToClass(String className) {
    return className.startsWith("java.");
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    Object task = arguments.length == 0 ? self : arguments[arguments.length - 1];
    if (task == null
        || !TaskContext.isPresent()
        || isVirtualThreadScheduler(self)
        || LibraryWork.isBackgroundTask(task)) {
      return null;
    }
    if (isDelayedOrPeriodic(self, task)) {
      // Most such tasks are timeouts that never run, so they do not count as unfinished.
      if (task instanceof RunnableScheduledFuture) {
        TaskContext.recordUntrackedHandoff(null);
      }
      return null;
    }
    TaskContext context = TaskContext.capture();
    TaskContext replaced = context == null ? null : contexts.put(task, context);
    if (replaced != null) {
      replaced.finish();
    }
    return null;
  }

  private static boolean isVirtualThreadScheduler(@Nullable Object executor) {
    return executor instanceof ForkJoinPool
        && ((ForkJoinPool) executor)
            .getFactory()
            .getClass()
            .getName()
            .startsWith("java.lang.VirtualThread");
  }

  /** A scheduled executor's {@code execute} wraps the task, and submits that with no delay. */
  private static boolean isDelayedOrPeriodic(@Nullable Object executor, Object task) {
    if (!(task instanceof RunnableScheduledFuture)) {
      return executor instanceof ScheduledThreadPoolExecutor;
    }
    RunnableScheduledFuture<?> scheduled = (RunnableScheduledFuture<?>) task;
    return scheduled.isPeriodic() || scheduled.getDelay(NANOSECONDS) > 0;
  }
}
