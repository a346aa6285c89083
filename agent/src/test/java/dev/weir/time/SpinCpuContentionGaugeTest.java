package dev.weir.time;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.ManualClock;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class SpinCpuContentionGaugeTest {
  @Test
  @Timeout(60)
  void detectsCpuContention() throws InterruptedException {
    ManualClock clock = new ManualClock();
    CpuContentionGauge gauge = new SpinCpuContentionGauge(clock, new AgentScheduler());
    assertThat(gauge.getSlowdown()).as("before any measurement").isEqualTo(1);
    AtomicBoolean done = new AtomicBoolean();
    for (int i = 0; i < 8 * Runtime.getRuntime().availableProcessors(); i++) {
      new Thread(() -> spinUntil(done)).start();
    }
    try {
      while (gauge.getSlowdown() < 3) {
        Thread.sleep(20);
        clock.advance(100 * ManualClock.MILLI);
      }
    } finally {
      done.set(true);
    }
  }

  private static void spinUntil(AtomicBoolean done) {
    while (!done.get()) {
      Thread.onSpinWait();
    }
  }
}
