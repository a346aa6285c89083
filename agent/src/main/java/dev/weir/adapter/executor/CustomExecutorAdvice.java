package dev.weir.adapter.executor;

import dev.weir.engine.context.TaskContext;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/** Reports a task that an executor accepts without passing it to a JDK executor or a new thread. */
final class CustomExecutorAdvice extends MethodAdvice {
  /** The state from entering {@code execute} to leaving it. */
  private static final class Submission {
    final Object task;
    final int forkCountAtEntry = TaskContext.getForkCount();

    Submission(Object task) {
      this.task = task;
    }
  }

  /** Guava's and Spring's same-thread executors have run the task when they return. */
  @Override
  protected boolean appliesToClass(String className) {
    return !className.startsWith("java.")
        && !className.endsWith(".DirectExecutor")
        && !className.endsWith(".SyncTaskExecutor");
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    Object task = arguments[0];
    return task != null && TaskContext.isInAttempt() ? new Submission(task) : null;
  }

  @Override
  protected @Nullable Object onExit(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
    Submission submission = (Submission) token;
    if (TaskContext.getForkCount() == submission.forkCountAtEntry) {
      TaskContext.recordUntrackedHandoff(thrown == null ? submission.task : null);
    }
    return result;
  }
}
