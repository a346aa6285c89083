package dev.weir.time;

/** Tells whether this JVM's threads queue for a CPU. */
public interface CpuContentionGauge {
  /**
   * Returns the recent ratio of a computation's elapsed time to its time on a dedicated core, or 1
   * if unknown. A call may start a measurement, whose result a later call returns.
   */
  double getSlowdown();
}
