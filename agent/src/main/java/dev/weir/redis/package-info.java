/**
 * Stores distributed rate limits in Redis: standalone, Sentinel or Cluster. Start at {@link
 * dev.weir.redis.RedisRateLimitStore}.
 */
package dev.weir.redis;
