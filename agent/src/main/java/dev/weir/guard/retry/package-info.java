/** Limits retries to a fraction of calls. Start at {@link dev.weir.guard.retry.RetryBudget}. */
package dev.weir.guard.retry;
