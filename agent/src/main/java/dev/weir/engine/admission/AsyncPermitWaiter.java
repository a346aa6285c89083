package dev.weir.engine.admission;

import dev.weir.engine.plan.KeyValues;
import dev.weir.time.AgentScheduler;
import dev.weir.time.ScheduledTask;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets a blocked call wait without a thread: the scheduler runs the steps of its {@link
 * PermitWaiter}.
 */
public final class AsyncPermitWaiter {
  private final AgentScheduler scheduler;
  private final Executor stepExecutor;
  private final Consumer<@Nullable Rejection> decisionCallback;
  private volatile @Nullable PermitWaiter waiter;
  private volatile boolean isCancelled;
  private @Nullable ScheduledTask scheduledStep;

  /**
   * Each step runs in {@code stepExecutor}. {@code decisionCallback} runs on the scheduler thread,
   * receives null if the call is admitted, and must not block.
   */
  public AsyncPermitWaiter(
      AgentScheduler scheduler,
      Executor stepExecutor,
      Consumer<@Nullable Rejection> decisionCallback) {
    this.scheduler = scheduler;
    this.stepExecutor = stepExecutor;
    this.decisionCallback = decisionCallback;
  }

  /**
   * Returns the rejection if {@code call} cannot be queued, or null if the decision will follow.
   */
  public @Nullable Rejection enqueue(CallPermits call, KeyValues keys) {
    Rejection immediateRejection = PermitWaiter.rejectIfCannotQueue(call);
    if (immediateRejection != null) {
      return immediateRejection;
    }
    PermitWaiter newWaiter = new PermitWaiter(call, keys, this::wakeUp);
    if (newWaiter.rejection != null) {
      return newWaiter.rejection;
    }
    waiter = newWaiter;
    wakeUp();
    return null;
  }

  /** Leaves the queue, unless the call has already been admitted or rejected. */
  public void cancel() {
    isCancelled = true;
    wakeUp();
  }

  private void wakeUp() {
    scheduler.execute(() -> stepExecutor.execute(this::runStep));
  }

  private void runStep() {
    PermitWaiter currentWaiter = waiter;
    if (currentWaiter == null) {
      return;
    }
    if (scheduledStep != null) {
      scheduledStep.cancel();
    }
    // A call with a pending acquire holds permits, so it awaits the response even if it is
    // cancelled.
    long delayNanos =
        isCancelled && !currentWaiter.hasPendingAcquire()
            ? PermitWaiter.UNTIL_WOKEN
            : currentWaiter.runStep();
    if (delayNanos == PermitWaiter.DECIDED) {
      waiter = null;
      decisionCallback.accept(currentWaiter.rejection);
    } else if (isCancelled && !currentWaiter.hasPendingAcquire()) {
      waiter = null;
      currentWaiter.leaveQueue();
    } else if (delayNanos != PermitWaiter.UNTIL_WOKEN) {
      scheduledStep = scheduler.schedule(delayNanos, () -> stepExecutor.execute(this::runStep));
    }
  }
}
