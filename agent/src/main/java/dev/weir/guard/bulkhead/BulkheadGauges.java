package dev.weir.guard.bulkhead;

import dev.weir.guard.Gauge;

/** The gauges of a rule's {@code concurrency}. */
public final class BulkheadGauges {
  /**
   * Reported only if one limit covers all the rule's calls, and under {@code auto} only while a
   * limit is in effect.
   */
  public static final Gauge LIMIT =
      new Gauge("weir_concurrency_limit", "The maximum number of concurrent calls.", null);

  private BulkheadGauges() {}
}
