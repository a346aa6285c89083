package dev.weir.guard;

import static dev.weir.testing.ModelChecker.exploreInterleavings;
import static dev.weir.testing.ModelChecker.runConcurrently;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weir.guard.bulkhead.adaptive.LatencySampler;
import dev.weir.guard.metrics.CallMetricsRecorder;
import dev.weir.guard.metrics.PeakLoadRecorder;
import dev.weir.guard.retry.RetryBudget;
import dev.weir.testing.ManualClock;
import org.junit.jupiter.api.Test;

/** Lock-free counters count each event exactly once under every thread interleaving. */
class CountingSchedulesTest {
  @Test
  void noSuccessIsLostWhileCellIsAssignedAndGenerationEnds() {
    exploreInterleavings(() -> {
      StripedSuccessCounter counter = new StripedSuccessCounter();
      Permit busyPermit = new Permit(0);
      // The next success assigns a cell to this permit.
      busyPermit.sharedIncrementCount = -1;
      long[] drainedCount = new long[1];
      runConcurrently(
          () -> {
            for (int i = 0; i < 3; i++) {
              counter.increment(busyPermit);
            }
          },
          () -> {
            counter.increment(new Permit(1));
            drainedCount[0] = counter.drainCount(true);
          });
      assertEquals(4, drainedCount[0] + counter.drainCount(true));
    });
  }

  @Test
  void concurrentSamplesGetDistinctIndexes() {
    exploreInterleavings(() -> {
      LatencySampler sampler = new LatencySampler();
      int[] indexes = new int[2];
      runConcurrently(
          () -> indexes[0] = sampler.startSample(1, 1, 0),
          () -> indexes[1] = sampler.startSample(2, 2, 0));
      assertNotEquals(indexes[0], indexes[1]);
    });
  }

  @Test
  void retryBudgetGrantsLastRetryOnce() {
    exploreInterleavings(() -> {
      RetryBudget budget = new RetryBudget();
      for (int i = 0; i < 9; i++) {
        budget.tryAcquireRetry(0, 0);
      }
      boolean[] granted = new boolean[2];
      runConcurrently(
          () -> granted[0] = budget.tryAcquireRetry(0, 0),
          () -> granted[1] = budget.tryAcquireRetry(0, 0));
      assertNotEquals(granted[0], granted[1]);
    });
  }

  @Test
  void peakLoadRecorderCountsEveryCall() {
    exploreInterleavings(() -> {
      PeakLoadRecorder recorder = new PeakLoadRecorder(new ManualClock());
      Runnable call = () -> recorder.tryAcquire(new Permit(0));
      runConcurrently(call, call);
      assertEquals(2, recorder.getPeakCallsPerSecond());
      assertEquals(2, recorder.getPeakConcurrency());
    });
  }

  @Test
  void endedCountNeverExceedsStartedCount() {
    exploreInterleavings(() -> {
      CallMetricsRecorder recorder = new CallMetricsRecorder(new ManualClock());
      long[] inFlight = new long[1];
      runConcurrently(
          () -> {
            Permit permit = new Permit(0);
            recorder.tryAcquire(permit);
            recorder.recordOutcome(permit, CallOutcome.SUCCESS);
          },
          () ->
              inFlight[0] =
                  -recorder.getEndedCount(CallOutcome.SUCCESS) + recorder.getStartedCount());
      assertTrue(inFlight[0] >= 0);
    });
  }
}
