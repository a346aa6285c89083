package dev.weir.harness;

import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Makes calls concurrently from several threads. */
public final class LoadGenerator {
  private static final int THREAD_COUNT = 8;
  private static final ExecutorService BACKGROUND_EXECUTOR = Executors.newCachedThreadPool();

  private LoadGenerator() {}

  /**
   * Invokes {@code call} {@code callCount} times and returns how many invocations returned true.
   */
  public static int countAdmitted(int callCount, Callable<Boolean> call) throws Exception {
    ExecutorService executor = Executors.newFixedThreadPool(THREAD_COUNT);
    try {
      int admittedCount = 0;
      for (Future<Boolean> result : executor.invokeAll(Collections.nCopies(callCount, call))) {
        admittedCount += result.get() ? 1 : 0;
      }
      return admittedCount;
    } finally {
      executor.shutdownNow();
    }
  }

  public static <T> Future<T> runInBackground(Callable<T> call) {
    return BACKGROUND_EXECUTOR.submit(call);
  }
}
