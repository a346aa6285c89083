package dev.weir.guard.circuitbreaker;

/** How many of a breaker's circuits are in each state. */
final class CircuitStateCounts {
  /** A circuit that has not closed within this time counts in {@link #prolongedOpenCount}. */
  static final long PROLONGED_OPEN_NANOS = 60_000_000_000L;

  int closedCount;
  int openCount;
  int halfOpenCount;

  /** The circuits that have been open or half-open for at least {@link #PROLONGED_OPEN_NANOS}. */
  int prolongedOpenCount;

  void incrementCount(CircuitBreaker.State state) {
    if (state == CircuitBreaker.State.CLOSED) {
      closedCount++;
    } else if (state == CircuitBreaker.State.OPEN) {
      openCount++;
    } else {
      halfOpenCount++;
    }
  }
}
