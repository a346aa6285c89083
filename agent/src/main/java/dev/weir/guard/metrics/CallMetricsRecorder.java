package dev.weir.guard.metrics;

import dev.weir.guard.CallOutcome;
import dev.weir.guard.Guard;
import dev.weir.guard.Permit;
import dev.weir.guard.WaitQueue;
import dev.weir.rule.PartitionSpec;
import dev.weir.rule.QueueSpec;
import dev.weir.time.Clock;
import java.util.concurrent.atomic.LongAdder;

/**
 * Counts and times the calls that the preceding guards have admitted. It never rejects. As part of
 * the guard chain, it sees every way that a call can end, and costs nothing while it is not in the
 * chain.
 */
public final class CallMetricsRecorder extends Guard {
  /** The upper bounds of the latency buckets. A final bucket counts all higher latencies. */
  private static final long[] BOUNDS_MICROS = {
    1_000,
    2_500,
    5_000,
    10_000,
    25_000,
    50_000,
    100_000,
    250_000,
    500_000,
    1_000_000,
    2_500_000,
    5_000_000,
    10_000_000,
    30_000_000
  };

  public static final int BUCKET_COUNT = BOUNDS_MICROS.length + 1;

  private final Clock clock;
  private final LongAdder startedCount = new LongAdder();
  private final LongAdderArray countsByOutcome = new LongAdderArray(CallOutcome.values().length);
  private final LongAdderArray countsByLatency = new LongAdderArray(BUCKET_COUNT);

  /** In nanoseconds, a thousand calls in flight would overflow this within four months. */
  private final LongAdder totalLatencyMicros = new LongAdder();

  public CallMetricsRecorder(Clock clock) {
    super(PartitionSpec.NONE, QueueSpec.NONE, new WaitQueue());
    this.clock = clock;
  }

  public static double getUpperBoundSeconds(int bucket) {
    return bucket == BOUNDS_MICROS.length ? Double.POSITIVE_INFINITY : BOUNDS_MICROS[bucket] / 1e6;
  }

  @Override
  public boolean tryAcquire(Permit permit) {
    permit.startNanos = clock.getNanos();
    startedCount.increment();
    return true;
  }

  @Override
  public void refundPermit(Permit permit) {
    startedCount.decrement();
  }

  @Override
  public boolean requiresOutcome() {
    return true;
  }

  @Override
  @SuppressWarnings("EnumOrdinal")
  public void recordOutcome(Permit permit, CallOutcome outcome) {
    long latencyMicros = (clock.getNanos() - permit.startNanos + 500) / 1000;
    int bucket = 0;
    while (bucket < BOUNDS_MICROS.length && latencyMicros > BOUNDS_MICROS[bucket]) {
      bucket++;
    }
    countsByLatency.increment(bucket);
    totalLatencyMicros.add(latencyMicros);
    countsByOutcome.increment(outcome.ordinal());
  }

  @Override
  public String describeRejection(Permit permit) {
    throw new IllegalStateException("CallMetricsRecorder never rejects a call");
  }

  /** If read after the ended counts, it is never less than their sum. */
  public long getStartedCount() {
    return startedCount.sum();
  }

  @SuppressWarnings("EnumOrdinal")
  public long getEndedCount(CallOutcome outcome) {
    return countsByOutcome.getSum(outcome.ordinal());
  }

  /** Returns the non-cumulative count of each bucket. */
  public long[] getLatencyBucketCounts() {
    return countsByLatency.getSums();
  }

  public double getTotalLatencySeconds() {
    return totalLatencyMicros.sum() / 1e6;
  }
}
