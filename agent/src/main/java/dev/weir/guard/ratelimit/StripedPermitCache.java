package dev.weir.guard.ratelimit;

import dev.weir.guard.Permit;
import dev.weir.guard.StripeLayout;
import dev.weir.guard.ratelimit.RateLimitSpec.Algorithm;
import dev.weir.time.Clock;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Lets a high-rate token bucket admit calls without taking its lock or reading the clock, which
 * dominate the cost. A bucket with enough permits prefetches a batch for a thread stripe.
 * Prefetched permits stay reserved in the bucket, and are deducted only when the batch is
 * reclaimed, after refilling and capping. Deducting late can only reject more calls, never admit
 * more. All batches together stay within 1% of the burst, and are reclaimed before any rejection.
 *
 * <p>A fixed window also prefetches, and stays exact: its batches expire when it ends, so its calls
 * still read the clock, and are charged to the window in which they were made.
 *
 * <p>All methods except {@link #tryAcquire} require the limit state's lock.
 */
@SuppressWarnings("serial") // Extends the array to save a load on the hot path.
final class StripedPermitCache extends AtomicIntegerArray {
  private static final int MAX_BATCH_SIZE = 1024;

  /** Limits with a longer interval gain little from prefetching, and stay exact. */
  private static final long MAX_INTERVAL_NANOS = 1_000_000L;

  private static final long NEVER = Long.MAX_VALUE;

  private final int[] prefetchedByStripe = new int[StripeLayout.STRIPE_COUNT];
  private long prefetchedTotal;

  /** Changes only while no permits are prefetched. */
  private volatile long expiresAtNanos = NEVER;

  StripedPermitCache() {
    super(StripeLayout.ARRAY_LENGTH);
  }

  /**
   * Returns the number of calls to prefetch at a time, or 0 if {@code rateParameters} do not allow
   * it.
   */
  static int getBatchSize(RateParameters rateParameters) {
    boolean isEligible =
        (rateParameters.algorithm == Algorithm.TOKEN_BUCKET
                || rateParameters.algorithm == Algorithm.FIXED_WINDOW)
            && rateParameters.warmUpNanos == 0
            && rateParameters.intervalNanos <= MAX_INTERVAL_NANOS;
    return isEligible
        ? (int) Math.min(MAX_BATCH_SIZE, rateParameters.capacity / 100 / StripeLayout.STRIPE_COUNT)
        : 0;
  }

  boolean tryAcquire(Permit permit, Clock clock) {
    long expiryNanos = expiresAtNanos;
    if (expiryNanos != NEVER) {
      permit.admissionStamp = clock.getNanos();
      if (permit.admissionStamp >= expiryNanos) {
        return false;
      }
    }
    int cellIndex = StripeLayout.getCellIndex(permit.stripe);
    return get(cellIndex) > 0 && getAndDecrement(cellIndex) > 0;
  }

  /**
   * Reclaims the stripe's batch. Then, if enough permits remain, admits the call and prefetches a
   * new batch.
   */
  boolean tryAcquireAndPrefetch(Permit permit, RateLimitAlgorithm limitState, long now) {
    int stripe = StripeLayout.getStripeIndex(permit.stripe);
    if (now >= expiresAtNanos) {
      reclaimAll(limitState, now);
    }
    reclaimStripe(stripe, limitState, now);
    int batchSize = getBatchSize(limitState.rateParameters);
    if (batchSize == 0 || limitState.getWaitNanos(now, prefetchedTotal + batchSize + 1) > 0) {
      return false;
    }
    limitState.consumeCalls(now, 1);
    permit.admissionStamp = now;
    expiresAtNanos = limitState.rateParameters.isBucket() ? NEVER : limitState.getFullAtNanos();
    prefetchedByStripe[stripe] = batchSize;
    prefetchedTotal += batchSize;
    set(StripeLayout.getCellIndex(stripe), batchSize);
    return true;
  }

  void reclaimAll(RateLimitAlgorithm limitState, long now) {
    for (int stripe = 0; stripe < StripeLayout.STRIPE_COUNT && prefetchedTotal > 0; stripe++) {
      reclaimStripe(stripe, limitState, now);
    }
  }

  private void reclaimStripe(int stripe, RateLimitAlgorithm limitState, long now) {
    if (prefetchedByStripe[stripe] > 0) {
      int usedCount =
          prefetchedByStripe[stripe] - Math.max(0, getAndSet(StripeLayout.getCellIndex(stripe), 0));
      limitState.consumeCalls(Math.min(now, expiresAtNanos - 1), usedCount);
      prefetchedTotal -= prefetchedByStripe[stripe];
      prefetchedByStripe[stripe] = 0;
    }
  }
}
