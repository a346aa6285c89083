package dev.weir.time;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.weir.event.InternalErrors;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * Runs Weir's own short tasks sequentially on one thread. Anything that enters application code or
 * may block goes to one of the pools, so that nothing can block the timer. Only Weir's own threads
 * may submit to the pools, because a new thread inherits context from its creator.
 */
public final class AgentScheduler {
  private final ScheduledThreadPoolExecutor timerExecutor =
      new ScheduledThreadPoolExecutor(1, new DaemonThreadFactory("timer"));
  private final StripedTimerQueue timerQueue = new StripedTimerQueue(timerExecutor);

  /** For application code: asynchronous calls that have waited, and their callbacks. */
  public final Executor workerExecutor =
      createPool("worker", Math.max(8, Runtime.getRuntime().availableProcessors()));

  /** For aborts that return immediately. */
  public final Executor abortExecutor = createPool("abort", 4);

  /** For aborts that perform network I/O, so that a hung one does not delay the other kind. */
  public final Executor blockingAbortExecutor = createPool("cancel", 16);

  public AgentScheduler() {
    timerExecutor.setRemoveOnCancelPolicy(true);
  }

  private static Executor createPool(String role, int threadCount) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threadCount,
            threadCount,
            10,
            SECONDS,
            new WorkerExpiryQueue(),
            new DaemonThreadFactory(role)) {
          @Override
          public void execute(Runnable task) {
            try {
              super.execute(new ErrorReportingTask(task));
            } catch (RuntimeException | Error e) {
              // No thread could be started. Run the task here, since a call may be waiting only for
              // it.
              InternalErrors.report("starting a thread", e);
              task.run();
            }
          }
        };
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  public void execute(Runnable task) {
    timerExecutor.execute(new ErrorReportingTask(task));
  }

  public ScheduledTask schedule(long delayNanos, Runnable task) {
    return timerQueue.schedule(delayNanos, task);
  }

  @SuppressWarnings(
      "FutureReturnValueIgnored") // ErrorReportingTask catches all errors, so the future holds
  // none.
  public void scheduleWithFixedDelay(long periodNanos, Runnable task) {
    timerExecutor.scheduleWithFixedDelay(
        new ErrorReportingTask(task), periodNanos, periodNanos, NANOSECONDS);
  }

  static void runAndReportErrors(Runnable task) {
    try {
      task.run();
    } catch (Throwable e) {
      InternalErrors.report("a background task", e);
    }
  }

  private static final class ErrorReportingTask implements Runnable {
    private final Runnable task;

    ErrorReportingTask(Runnable task) {
      this.task = task;
    }

    @Override
    public void run() {
      runAndReportErrors(task);
    }
  }
}
