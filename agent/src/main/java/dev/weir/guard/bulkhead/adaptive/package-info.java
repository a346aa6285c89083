/**
 * Adjusts a concurrency limit from measured latency, for {@code concurrency = auto}. Start at
 * {@link dev.weir.guard.bulkhead.adaptive.AdaptiveBulkhead}.
 */
package dev.weir.guard.bulkhead.adaptive;
