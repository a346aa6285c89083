package dev.weir.engine.context;

/** An attempt of a method, as the time limits of the calls inside it see it. */
public interface TimedAttempt {
  /** Returns the total timeout, or 0 for none. */
  long getTimeoutNanos();

  /**
   * Registers a non-blocking {@code action} that aborts the call. Runs it now if the attempt has
   * already been stopped.
   */
  void setAbortAction(Runnable action);
}
