package dev.weir.time;

/**
 * The system clock. Its owner must call {@link #run} every {@link Clock#COARSE_RESOLUTION_NANOS}.
 */
public final class SystemClock implements Clock, Runnable {
  private static final long NANOS_PER_MILLI = 1_000_000L;

  /**
   * A smaller change of the UTC offset is attributed to a pause between two reads, not to a clock
   * adjustment.
   */
  private static final long UTC_TOLERANCE_NANOS = 1_000_000_000L;

  private final long originNanos = System.currentTimeMillis() * NANOS_PER_MILLI - System.nanoTime();
  private volatile long coarseNanos = getNanos();
  private volatile long utcOffsetNanos;

  @Override
  public long getNanos() {
    return System.nanoTime() + originNanos;
  }

  @Override
  public long getCoarseNanos() {
    return coarseNanos;
  }

  @Override
  public long getUtcOffsetNanos() {
    return utcOffsetNanos;
  }

  @Override
  public void run() {
    long beforeNanos = getNanos();
    long offsetNanos = System.currentTimeMillis() * NANOS_PER_MILLI - beforeNanos;
    long afterNanos = getNanos();
    coarseNanos = afterNanos;
    if (afterNanos - beforeNanos < NANOS_PER_MILLI
        && Math.abs(offsetNanos - utcOffsetNanos) > UTC_TOLERANCE_NANOS) {
      utcOffsetNanos = offsetNanos;
    }
  }
}
