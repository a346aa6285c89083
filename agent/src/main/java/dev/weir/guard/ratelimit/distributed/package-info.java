/**
 * Rate limits that several JVMs share through a store, with leases and a local fallback quota.
 * Start at {@link dev.weir.guard.ratelimit.distributed.DistributedRateLimiter}.
 */
package dev.weir.guard.ratelimit.distributed;
