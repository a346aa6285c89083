package dev.weir.adapter.executor;

import dev.weir.adapter.spi.WeakIdentityMap;
import dev.weir.engine.context.LibraryWork;
import dev.weir.engine.context.TaskContext;
import dev.weir.weave.AdviceMode;
import dev.weir.weave.InstrumentationModule;
import dev.weir.weave.MethodAdvice;

/** Pointcuts in the JDK's executors and threads that propagate a {@link TaskContext} to a task. */
public final class ExecutorModule extends InstrumentationModule<ExecutorModule.Role> {
  private static final String THREAD_POOL_EXECUTOR = "java.util.concurrent.ThreadPoolExecutor";
  private static final String FORK_JOIN_TASK = "java.util.concurrent.ForkJoinTask";

  enum Role {
    SUBMIT,
    BEFORE_EXECUTE,
    AFTER_EXECUTE,
    FORK_JOIN_EXECUTE,
    THREAD_START
  }

  /** The context of each submitted task that has not started. */
  final WeakIdentityMap<TaskContext> contexts = new WeakIdentityMap<>();

  public ExecutorModule() {
    super(null, "ThreadPoolExecutor");
    addPointcut(
        Role.SUBMIT, AdviceMode.FULL, THREAD_POOL_EXECUTOR, "execute(Ljava/lang/Runnable;)");
    addPointcut(Role.BEFORE_EXECUTE, AdviceMode.FULL, THREAD_POOL_EXECUTOR, "beforeExecute(");
    addPointcut(Role.AFTER_EXECUTE, AdviceMode.LEAN, THREAD_POOL_EXECUTOR, "afterExecute(");
    addPointcut(
        Role.SUBMIT,
        AdviceMode.FULL,
        "java.util.concurrent.ScheduledThreadPoolExecutor",
        "delayedExecute(");
    // Every submission passes one of these, depending on the JDK.
    addPointcut(
        Role.SUBMIT,
        AdviceMode.FULL,
        "java.util.concurrent.ForkJoinPool",
        "externalPush(",
        "externalSubmit(",
        "poolSubmit(");
    addPointcut(Role.SUBMIT, AdviceMode.LEAN, FORK_JOIN_TASK, "fork()");
    addPointcut(Role.FORK_JOIN_EXECUTE, AdviceMode.LEAN, FORK_JOIN_TASK, "doExec()");
    addPointcut(Role.THREAD_START, AdviceMode.LEAN, "java.lang.Thread", "start(");
    addPointcut(Role.THREAD_START, AdviceMode.LEAN, "java.lang.VirtualThread", "start(");
    // The advice runs in the virtual thread scheduler, where it must not load classes, so preload
    // them.
    TaskContext.exitAll();
    contexts.get(this);
    LibraryWork.isBackgroundTask(this);
  }

  @Override
  protected MethodAdvice createAdvice(Role role) {
    if (role == Role.THREAD_START) {
      return new ThreadStartAdvice();
    }
    return role == Role.SUBMIT ? new TaskSubmitAdvice(contexts) : new TaskRunAdvice(contexts, role);
  }
}
