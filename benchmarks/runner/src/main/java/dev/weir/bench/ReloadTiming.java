package dev.weir.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.FutureTask;

/**
 * The time from saving a rules file until it is active, and the maximum request latency meanwhile.
 */
record ReloadTiming(double activationMillis, double maxLatencyMillis) {
  /** How long the load continues after the change is active, to include any delayed effects. */
  private static final int TRAILING_LOAD_MILLIS = 300;

  /**
   * Moves {@code newRulesFile} over {@code rulesFile} under load. The change is active once {@code
   * probeRequest} returns {@code expectedStatus}.
   */
  static ReloadTiming measureUnderLoad(
      LoadGenerator loadGenerator,
      Path newRulesFile,
      Path rulesFile,
      byte[] probeRequest,
      int expectedStatus)
      throws Exception {
    FutureTask<Double> reloadTask =
        new FutureTask<>(() -> {
          long saveNanos = System.nanoTime();
          Files.move(newRulesFile, rulesFile, StandardCopyOption.ATOMIC_MOVE);
          loadGenerator.awaitStatus(probeRequest, expectedStatus);
          double elapsedMillis = (System.nanoTime() - saveNanos) / 1e6;
          Thread.sleep(TRAILING_LOAD_MILLIS);
          return elapsedMillis;
        });
    new Thread(reloadTask).start();
    double maxLatencyMillis = loadGenerator.runUntil(reloadTask::isDone)[2];
    return new ReloadTiming(reloadTask.get(), maxLatencyMillis);
  }

  int getLoadDurationMillis() {
    return (int) activationMillis + TRAILING_LOAD_MILLIS;
  }
}
