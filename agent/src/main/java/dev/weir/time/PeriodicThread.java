package dev.weir.time;

import dev.weir.event.InternalErrors;

/**
 * A daemon thread that repeats a task with a fixed delay. Only {@link #stop} ends it: an internal
 * error does not, nor does an application that interrupts all threads.
 */
public final class PeriodicThread {
  /** A long-running task must end when its thread is interrupted. */
  public interface InterruptibleTask {
    void run() throws InterruptedException;
  }

  private final String role;
  private final long delayMillis;
  private final InterruptibleTask task;
  private final Thread thread;
  private volatile boolean stopped;

  public PeriodicThread(String role, long delayMillis, InterruptibleTask task) {
    this.role = role;
    this.delayMillis = delayMillis;
    this.task = task;
    // Not a lambda: the rules watcher creates this at startup, which lambda linkage would delay.
    thread =
        new DaemonThreadFactory(role)
            .newThread(
                new Runnable() {
                  @Override
                  public void run() {
                    runLoop();
                  }
                });
  }

  public void start() {
    thread.start();
  }

  public void stop() {
    stopped = true;
    thread.interrupt();
  }

  /** After {@link #stop}, waits at most {@code timeoutMillis} for the last task to end. */
  public void awaitTermination(long timeoutMillis) {
    try {
      thread.join(timeoutMillis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void runLoop() {
    while (!stopped) {
      try {
        runTask();
        Thread.sleep(delayMillis);
      } catch (InterruptedException e) {
        // The stopped flag distinguishes stop() from an interrupt by the application.
      }
    }
  }

  private void runTask() throws InterruptedException {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      InternalErrors.report(role, e);
    }
  }
}
