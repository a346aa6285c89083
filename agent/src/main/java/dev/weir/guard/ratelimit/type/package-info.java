/**
 * Reads {@code limit} and creates its local or distributed limiters. Start at {@link
 * dev.weir.guard.ratelimit.type.RateLimitType}.
 */
package dev.weir.guard.ratelimit.type;
