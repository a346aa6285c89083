-- Records a heartbeat for the instance id ARGV[1], and returns the number of live instances. It
-- writes, so it fails wherever rate-limit.lua would: on a replica, out of memory, or without
-- permission. An instance with an empty id counts itself, and is removed before others can count it.
local MEMBER_TTL_SECONDS = 5
local now = tonumber(redis.call('TIME')[1])
local isTransient = ARGV[1] == ''
redis.call('ZADD', KEYS[1], isTransient and 0 or now, ARGV[1])
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - MEMBER_TTL_SECONDS)
redis.call('PEXPIRE', KEYS[1], 1000 * MEMBER_TTL_SECONDS)
return redis.call('ZCARD', KEYS[1]) + (isTransient and 1 or 0)
