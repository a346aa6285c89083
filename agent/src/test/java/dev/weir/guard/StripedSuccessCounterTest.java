package dev.weir.guard;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StripedSuccessCounterTest {
  private final StripedSuccessCounter counter = new StripedSuccessCounter();

  private static void incrementRepeatedly(StripedSuccessCounter target, Permit permit, int count) {
    for (int i = 0; i < count; i++) {
      target.increment(permit);
    }
  }

  @Test
  void countsEverySuccessWithMoreThreadsThanCells() {
    IntStream.range(0, 200)
        .parallel()
        .forEach(stripe -> incrementRepeatedly(counter, new Permit(stripe), 5000));
    assertThat(counter.drainCount(false)).isEqualTo(1_000_000);
    assertThat(counter.drainCount(true)).isZero();
  }

  @Test
  void permitKeepsCountingAcrossGenerations() {
    Permit permit = new Permit(0);
    for (int generation = 0; generation < 5; generation++) {
      incrementRepeatedly(counter, permit, 1000);
      assertThat(counter.drainCount(true)).isEqualTo(1000);
    }
  }

  @Test
  void permitUsedWithTwoCountersCountsSeparately() {
    Permit permit = new Permit(0);
    StripedSuccessCounter otherCounter = new StripedSuccessCounter();
    for (int i = 0; i < 100; i++) {
      incrementRepeatedly(counter, permit, 300);
      incrementRepeatedly(otherCounter, permit, 7);
    }
    assertThat(counter.drainCount(true)).isEqualTo(30_000);
    assertThat(otherCounter.drainCount(true)).isEqualTo(700);
  }

  @Test
  void writeAfterEndOfGenerationIsCountedInNext() {
    Permit permit = new Permit(0);
    incrementRepeatedly(counter, permit, 1000);
    counter.drainCount(true);
    permit.writerCell.incrementAndGet();
    assertThat(counter.drainCount(true)).isEqualTo(1);
  }
}
