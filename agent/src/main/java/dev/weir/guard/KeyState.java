package dev.weir.guard;

/** A guard's state for one key. */
public abstract class KeyState {
  /** The retention time of a state that must never be evicted. */
  public static final long PINNED = Long.MAX_VALUE;

  public long key;

  /** Returns the time until which the state differs from a new one. The lowest is evicted first. */
  public abstract long getRetainUntilNanos(long now);

  /** Called when the state is evicted from a full table. */
  public void onEvicted(long now) {}
}
