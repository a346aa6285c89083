package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;

import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Distinguishes admitted calls from rejected ones, so that no benchmark measures an inactive guard.
 */
final class BenchmarkChecks {
  private static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(20);

  interface Condition<E extends Exception> {
    boolean isMet() throws E;
  }

  private BenchmarkChecks() {}

  /**
   * Converts a peer's rejection to an exception, as Weir throws. One thrown during measurement
   * fails the run.
   */
  static void requireAdmitted(boolean isAdmitted) {
    if (!isAdmitted) {
      throw new RejectedExecutionException("rejected");
    }
  }

  static boolean isRejected(Runnable call) {
    try {
      call.run();
      return false;
    } catch (RejectedExecutionException e) {
      return true;
    }
  }

  static <E extends Exception> void waitUntil(String description, Condition<E> condition) throws E {
    long startNanos = System.nanoTime();
    while (!condition.isMet()) {
      checkState(
          System.nanoTime() - startNanos < TIMEOUT_NANOS,
          "timed out waiting until %s",
          description);
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
    }
  }
}
