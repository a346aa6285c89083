package dev.weir.testing;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.function.IntToLongFunction;

/** Runs a task on multiple threads that start simultaneously. */
public final class ConcurrentRunner {
  private ConcurrentRunner() {}

  /** Passes each thread's index to {@code task}, and returns the sum of the results. */
  public static long runAndSum(int threadCount, IntToLongFunction task) throws Exception {
    CyclicBarrier startBarrier = new CyclicBarrier(threadCount);
    List<FutureTask<Long>> futures = new ArrayList<>();
    for (int i = 0; i < threadCount; i++) {
      int threadIndex = i;
      FutureTask<Long> future =
          new FutureTask<>(() -> {
            startBarrier.await();
            return task.applyAsLong(threadIndex);
          });
      futures.add(future);
      Thread thread = new Thread(future, "runner-" + i);
      thread.setDaemon(true);
      thread.start();
    }
    long sum = 0;
    for (FutureTask<Long> future : futures) {
      sum += future.get(60, SECONDS);
    }
    return sum;
  }
}
