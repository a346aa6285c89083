package dev.weir.guard.ratelimit.distributed;

/**
 * The {@link RateLimitStore}'s response to a request, with the key's resulting state. Counts are in
 * calls.
 */
public final class StoreResponse {
  public boolean admitted;

  /** When the request was charged, on the store's clock. */
  public long chargedAtMicros;

  public long leasedCalls;

  /** The calls that the request consumed, minus those that it returned. */
  public long chargedCalls;

  /** The number of calls that would still be admitted immediately. */
  public long availableCalls;

  /** The time until the next call would be admitted. */
  public long nextPermitInNanos;

  public long fullInNanos;
  public double usedFraction;

  /**
   * The calls charged to all JVMs, decayed with {@link DistributedLimitParameters#usageDecayNanos}.
   */
  public double totalUsage;

  /** A sliding window's calls, oldest first: pairs of an age in nanoseconds and a count. */
  public double[] windowLog = {};
}
