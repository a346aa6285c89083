package dev.weir.guard;

/** How a call ended. */
public enum CallOutcome {
  SUCCESS,

  /**
   * A 4xx response or equivalent. A circuit breaker counts it as healthy, but no permit is
   * refunded.
   */
  DECLINED,

  FAILURE,

  /**
   * Cancelled, ignored, or failed because of a nested rejection. Counts as neither success nor
   * failure.
   */
  UNKNOWN
}
