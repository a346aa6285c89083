package dev.weir.guard;

/** A decision that a {@linkplain Guard#isShared shared} guard has deferred. */
public interface PendingAcquire {
  /**
   * Returns 0 once the call is decided, or else the maximum delay in nanoseconds before the next
   * poll. {@code onCompletion} must not block.
   */
  long poll(Runnable onCompletion);

  /**
   * After completion, updates {@code permit} and returns the result as {@link Guard#tryAcquire}
   * would have.
   */
  boolean applyDecision(Permit permit);
}
