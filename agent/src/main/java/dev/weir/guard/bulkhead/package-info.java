/**
 * Limits the number of calls in flight, for {@code concurrency}. Start at {@link
 * dev.weir.guard.bulkhead.Bulkhead}.
 */
package dev.weir.guard.bulkhead;
