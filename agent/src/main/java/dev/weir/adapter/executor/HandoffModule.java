package dev.weir.adapter.executor;

import dev.weir.weave.AdviceMode;
import dev.weir.weave.InstrumentationModule;
import dev.weir.weave.MethodAdvice;

/**
 * Pointcuts where an attempt passes work to a thread that {@link ExecutorModule} cannot follow: an
 * executor that is not the JDK's, or a blocking queue.
 */
public final class HandoffModule extends InstrumentationModule<HandoffModule.Role> {
  private static final String[] QUEUE_CLASSES = {
    "ArrayBlockingQueue",
    "LinkedBlockingQueue",
    "LinkedTransferQueue",
    "PriorityBlockingQueue",
    "SynchronousQueue"
  };

  enum Role {
    EXECUTE,
    ENQUEUE
  }

  private final ExecutorModule executorModule;

  public HandoffModule(ExecutorModule executorModule) {
    super(null, "Ljava/lang/Runnable;");
    this.executorModule = executorModule;
    addPointcut(
        Role.EXECUTE,
        AdviceMode.FULL,
        "java.util.concurrent.Executor",
        "execute(Ljava/lang/Runnable;)");
    for (String queueClass : QUEUE_CLASSES) {
      addQueuePointcut(queueClass, "offer(", "put(");
    }
    addQueuePointcut("LinkedTransferQueue", "add(", "transfer(", "tryTransfer(");
    addQueuePointcut("LinkedBlockingDeque", "offerFirst(", "offerLast(", "putFirst(", "putLast(");
  }

  private void addQueuePointcut(String simpleName, String... methods) {
    addPointcut(Role.ENQUEUE, AdviceMode.FULL, "java.util.concurrent.".concat(simpleName), methods);
  }

  @Override
  protected MethodAdvice createAdvice(Role role) {
    return role == Role.EXECUTE
        ? new CustomExecutorAdvice()
        : new EnqueueAdvice(executorModule.contexts);
  }
}
