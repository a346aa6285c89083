package dev.weir.guard.ratelimit;

import dev.weir.guard.KeyState;

/** A rate limiter's state for one key. */
public abstract class KeyUsage extends KeyState {
  /** Returns the fraction of the key's capacity that is used. */
  public abstract double getUsedFraction(long now);
}
