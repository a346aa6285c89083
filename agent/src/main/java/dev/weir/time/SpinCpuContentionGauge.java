package dev.weir.time;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Measures CPU contention by spinning briefly and detecting the gaps in which the thread was
 * descheduled. A container's CPU quota and other processes cause such gaps too, so it depends on
 * neither a core count, JMX nor {@code /proc}.
 */
public final class SpinCpuContentionGauge implements CpuContentionGauge {
  private static final long NANOS_PER_MILLI = 1_000_000L;

  /** Several time slices, since a thread that has slept is scheduled early for its first one. */
  private static final long WORK_NANOS = 12 * NANOS_PER_MILLI;

  private static final long MAX_MEASUREMENT_NANOS = 200 * NANOS_PER_MILLI;
  private static final long MIN_GAP_NANOS = NANOS_PER_MILLI / 5;
  private static final long MIN_INTERVAL_NANOS = 400 * NANOS_PER_MILLI;
  private static final long STALE_NANOS = 3_000 * NANOS_PER_MILLI;

  private final Clock clock;
  private final AgentScheduler scheduler;
  private final AtomicBoolean measuring = new AtomicBoolean();
  private volatile long lastMeasuredNanos;
  private volatile double slowdown = 1;

  public SpinCpuContentionGauge(Clock clock, AgentScheduler scheduler) {
    this.clock = clock;
    this.scheduler = scheduler;
  }

  @Override
  public double getSlowdown() {
    long ageNanos = clock.getNanos() - lastMeasuredNanos;
    if (ageNanos >= MIN_INTERVAL_NANOS && measuring.compareAndSet(false, true)) {
      scheduler.execute(() -> scheduler.workerExecutor.execute(this::measureSlowdown));
    }
    return ageNanos < STALE_NANOS ? slowdown : 1;
  }

  private void measureSlowdown() {
    long startNanos = System.nanoTime();
    long previousNanos = startNanos;
    long workedNanos = 1;
    while (workedNanos < WORK_NANOS && previousNanos - startNanos < MAX_MEASUREMENT_NANOS) {
      long now = System.nanoTime();
      workedNanos += now - previousNanos < MIN_GAP_NANOS ? now - previousNanos : 0;
      previousNanos = now;
    }
    slowdown = (double) (previousNanos - startNanos) / workedNanos;
    lastMeasuredNanos = clock.getNanos();
    measuring.set(false);
  }
}
