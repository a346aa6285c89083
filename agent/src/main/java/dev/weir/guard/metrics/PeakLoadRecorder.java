package dev.weir.guard.metrics;

import dev.weir.guard.CallOutcome;
import dev.weir.guard.Guard;
import dev.weir.guard.Permit;
import dev.weir.guard.WaitQueue;
import dev.weir.rule.PartitionSpec;
import dev.weir.rule.QueueSpec;
import dev.weir.time.Clock;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Records the peak rate, concurrency and latency of a set of calls. It never rejects. There may be
 * thousands of instances, so the counters are not striped.
 */
public final class PeakLoadRecorder extends Guard {
  private static final long NANOS_PER_SECOND = 1_000_000_000L;
  private static final long COUNT_MASK = 0xFFFF_FFFFL;

  private final Clock clock;
  private final long originNanos;

  /** The latest second with a call in the high 32 bits, and its call count in the low 32 bits. */
  private final AtomicLong packedWindow = new AtomicLong();

  private final AtomicLong inFlightCount = new AtomicLong();
  private final AtomicLong callCount = new AtomicLong();
  private final AtomicLong failureCount = new AtomicLong();
  private final AtomicLong declinedCount = new AtomicLong();
  private final AtomicLong peakCallsPerSecond = new AtomicLong();
  private final AtomicLong peakConcurrency = new AtomicLong();
  private final AtomicLong maxLatencyNanos = new AtomicLong();

  public PeakLoadRecorder(Clock clock) {
    super(PartitionSpec.NONE, QueueSpec.NONE, new WaitQueue());
    this.clock = clock;
    originNanos = clock.getNanos();
  }

  @Override
  public boolean tryAcquire(Permit permit) {
    permit.startNanos = clock.getNanos();
    long second = (permit.startNanos - originNanos) / NANOS_PER_SECOND;
    long oldWindow;
    long newWindow;
    do {
      oldWindow = packedWindow.get();
      newWindow = second > oldWindow >>> 32 ? (second << 32) + 1 : oldWindow + 1;
    } while (!packedWindow.compareAndSet(oldWindow, newWindow));
    updatePeak(peakCallsPerSecond, newWindow & COUNT_MASK);
    updatePeak(peakConcurrency, inFlightCount.incrementAndGet());
    callCount.incrementAndGet();
    return true;
  }

  private static void updatePeak(AtomicLong peak, long value) {
    if (value > peak.get()) {
      peak.accumulateAndGet(value, Math::max);
    }
  }

  @Override
  public void refundPermit(Permit permit) {
    inFlightCount.decrementAndGet();
    callCount.decrementAndGet();
  }

  @Override
  public boolean requiresOutcome() {
    return true;
  }

  @Override
  public void recordOutcome(Permit permit, CallOutcome outcome) {
    updatePeak(maxLatencyNanos, clock.getNanos() - permit.startNanos);
    if (outcome == CallOutcome.FAILURE) {
      failureCount.incrementAndGet();
    } else if (outcome == CallOutcome.DECLINED) {
      declinedCount.incrementAndGet();
    }
    inFlightCount.decrementAndGet();
  }

  @Override
  public String describeRejection(Permit permit) {
    throw new IllegalStateException("PeakLoadRecorder never rejects a call");
  }

  public long getCallCount() {
    return callCount.get();
  }

  public long getInFlightCount() {
    return inFlightCount.get();
  }

  public long getFailureCount() {
    return failureCount.get();
  }

  /** Returns the number of calls with a 4xx response. */
  public long getDeclinedCount() {
    return declinedCount.get();
  }

  /**
   * Measured in fixed one-second windows, so a sliding second may have had up to twice as many
   * calls.
   */
  public long getPeakCallsPerSecond() {
    return peakCallsPerSecond.get();
  }

  public long getPeakConcurrency() {
    return peakConcurrency.get();
  }

  public long getMaxLatencyNanos() {
    return maxLatencyNanos.get();
  }
}
