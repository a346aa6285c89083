package dev.weir.simulation;

/** One simulated call. */
final class Job {
  long arrivedNanos;
  double workNanos;

  /** A stream or a download, which occupies neither a thread nor the bottleneck. */
  boolean isStream;

  boolean isHighPriority;

  /** Null for a rejected call. */
  Runnable releaseCallback;

  /** When the job completes: in the bottleneck's progress, or in simulation time for a stream. */
  double completionNanos;
}
