package dev.weir.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Runs a task on its own thread, and lets a test determine whether it is parked or done. */
public final class BackgroundThread<T> {
  public static final long TIMEOUT_SECONDS = 10;

  private final CompletableFuture<T> result = new CompletableFuture<>();
  private final Thread thread;

  /** Returns once {@code task} has parked or ended. */
  BackgroundThread(Supplier<T> task) {
    thread = new Thread(() -> result.completeAsync(task, Runnable::run).join(), "waiter");
    thread.setDaemon(true);
    thread.start();
    waitUntilDoneOr(() -> LockSupport.getBlocker(thread) != null);
  }

  /**
   * Unparks the thread so that it rereads the clock, as after a timed park. Does so twice, since
   * the first observed park may follow a clock read from before this call.
   */
  void unparkAndWait() {
    for (int i = 0; i < 2; i++) {
      long parkCountBefore = getParkCount();
      LockSupport.unpark(thread);
      waitUntilDoneOr(() -> getParkCount() > parkCountBefore);
    }
  }

  private long getParkCount() {
    ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId());
    return info == null ? 0 : info.getWaitedCount();
  }

  private void waitUntilDoneOr(BooleanSupplier isParked) {
    long deadlineNanos = System.nanoTime() + SECONDS.toNanos(TIMEOUT_SECONDS);
    while (!result.isDone() && !isParked.getAsBoolean()) {
      if (System.nanoTime() - deadlineNanos > 0) {
        throw new AssertionError("the thread neither parked nor terminated before the timeout");
      }
      LockSupport.parkNanos(1);
    }
  }

  public boolean isWaiting() {
    unparkAndWait();
    return !result.isDone();
  }

  public void interrupt() {
    thread.interrupt();
  }

  /** Does not unpark the thread, so a wake-up that the engine loses fails the test. */
  public T awaitResult() {
    return result.orTimeout(TIMEOUT_SECONDS, SECONDS).join();
  }
}
