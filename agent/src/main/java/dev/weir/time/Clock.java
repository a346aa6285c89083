package dev.weir.time;

/** The time source of the guards. Values are positive and monotonic, and start near UTC. */
public interface Clock {
  /** How far {@link #getCoarseNanos} normally lags. */
  long COARSE_RESOLUTION_NANOS = 100_000_000L;

  long getNanos();

  /** Returns a recent value of {@link #getNanos}, at the cost of a field read. */
  long getCoarseNanos();

  /**
   * Returns the offset to add to a value to get UTC. It changes only when the system clock is set.
   */
  long getUtcOffsetNanos();
}
