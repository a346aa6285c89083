/**
 * Rate limiters, keyed and unkeyed, and their algorithms. Start at {@link
 * dev.weir.guard.ratelimit.RateLimiter}.
 */
package dev.weir.guard.ratelimit;
