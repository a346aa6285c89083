package dev.weir.guard.circuitbreaker;

import dev.weir.guard.Gauge;

/** The gauges of a rule's {@code breaker}: the number of circuits in each state. */
public final class CircuitBreakerGauges {
  public static final Gauge CLOSED = createGauge("closed");
  public static final Gauge OPEN = createGauge("open");
  public static final Gauge HALF_OPEN = createGauge("half_open");

  private CircuitBreakerGauges() {}

  private static Gauge createGauge(String state) {
    return new Gauge("weir_breakers", "How many of the rule's breakers are in that state.", state);
  }
}
