package dev.weir.testing;

import java.util.ArrayList;
import java.util.List;
import org.jetbrains.lincheck.Lincheck;

/** Runs threads under Lincheck's model checker, which chooses their interleavings. */
public final class ModelChecker {
  /** The {@code soak} profile raises it. */
  private static final int INTERLEAVINGS_PER_TEST = Integer.getInteger("weir.schedules", 40);

  private ModelChecker() {}

  /**
   * {@code scenario} must start from the same state on each run, and assert its own final state.
   */
  public static void exploreInterleavings(Runnable scenario) {
    Lincheck.runConcurrentTest(INTERLEAVINGS_PER_TEST, scenario);
  }

  /**
   * Runs each task on its own thread, and waits for all of them. A task records its results and
   * must not assert.
   */
  public static void runConcurrently(Runnable... tasks) {
    List<Thread> threads = new ArrayList<>();
    for (Runnable task : tasks) {
      threads.add(new Thread(task));
    }
    threads.forEach(Thread::start);
    try {
      for (Thread thread : threads) {
        thread.join();
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
