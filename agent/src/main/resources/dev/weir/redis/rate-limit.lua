-- Decides one request on one key. ScriptCodec encodes the argument and decodes the response.
--
-- Times are integer microseconds on Redis's clock, which a double represents exactly. A bucket's
-- durations have a remainder in units of 1/permits microseconds, so that no rate is rounded. A
-- window's counts become fractional when its capacity changes, so that JVMs with two versions of a
-- rule lose nothing to rounding.
local BUCKET, FIXED, SLIDING = 1, 2, 3
local TTL_MARGIN_MILLIS = 1000 -- how long a key is retained after it is fully refilled
local LEASE_MICROS = 200000 -- a lease's lifetime, plus the same again to refund its unused calls
local SLOT_COUNT = 100
local EPSILON = 1e-6
local HEADER_FORMAT = '<dddddddddd'

local floor, ceil, min, max = math.floor, math.ceil, math.min, math.max
local algorithm, capacity, period, permits, interval, intervalRemainder, burstTime, burstRemainder,
  warmUp, maxWait, usageDecay, leaseBudget, minUsedFraction, refundChargedAt, acquiresPermit,
  backdate, instanceId, unusedLeaseCalls, requestedLeaseCalls =
  struct.unpack('<ddddddddddddddddddd', ARGV[1])
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]

-- The state stores the `size` and `unit` that it was counted in, to detect a changed rule.
local size, unit = capacity, period
if algorithm == BUCKET then size, unit = burstTime + burstRemainder / permits, permits end

-- A bucket is full at `resetAt` plus a remainder of `count`. A fixed window ends at `resetAt` and
-- has `count` calls. A sliding window's `log` is (time, calls) pairs whose calls sum to `count`.
local resetAt, count, warmSince, totalUsage, leases, log = 0, 0, 0, 0, '', ''
local changed = false

local function removeExpiredEntries(at, windowLength)
  local offset = 1
  while offset < #log do
    local entryTime, calls = struct.unpack('<dd', log, offset)
    if entryTime + windowLength > at then break end
    count, offset = count - calls, offset + 16
  end
  log = log:sub(offset)
  if log == '' then count = 0 end
end

local function getUsedFraction(stateAlgorithm, stateSize, stateUnit)
  if stateAlgorithm == BUCKET then
    return resetAt < now and 0 or min(1, (resetAt - now + count / stateUnit) / stateSize)
  end
  return (stateAlgorithm == FIXED and resetAt <= now) and 0 or min(1, count / stateSize)
end

local stored = redis.call('GET', KEYS[1])
if stored then
  local oldAlgorithm, oldSize, oldUnit, savedAt, leaseBytes, logBytes, offset
  oldAlgorithm, oldSize, oldUnit, resetAt, count, warmSince, totalUsage, savedAt, leaseBytes,
    logBytes, offset = struct.unpack(HEADER_FORMAT, stored)
  leases = stored:sub(offset, offset + leaseBytes - 1)
  log = stored:sub(offset + leaseBytes, offset + leaseBytes + logBytes - 1)
  totalUsage = totalUsage * math.exp(min(0, savedAt - now) / usageDecay)
  if oldAlgorithm == SLIDING then removeExpiredEntries(now, oldUnit) end
  changed = oldAlgorithm ~= algorithm or oldSize ~= size or oldUnit ~= unit
  if changed and oldAlgorithm == SLIDING and algorithm == SLIDING and oldUnit == unit then
    local entries = {}
    for entryOffset = 1, #log, 16 do
      local entryTime, calls = struct.unpack('<dd', log, entryOffset)
      entries[#entries + 1] = struct.pack('<dd', entryTime, calls * size / oldSize)
    end
    log, count = table.concat(entries), count * size / oldSize
  elseif changed then
    minUsedFraction = max(minUsedFraction, getUsedFraction(oldAlgorithm, oldSize, oldUnit))
    resetAt = (oldAlgorithm == BUCKET and algorithm == BUCKET) and min(resetAt, now) or 0
    count, log = 0, ''
  end
end

-- Each algorithm defines these. getWaitMicros(at) is the time from `at` until a call is admitted.
local getWaitMicros, getAvailableCalls, consumeCalls, refundCalls, setUsedFraction

if algorithm == BUCKET then
  local exactInterval = interval + intervalRemainder / permits
  local function isCold(at) return resetAt == 0 or at - resetAt >= warmUp end
  local function getWarmUpPenalty(at)
    if warmUp == 0 then return 0 end
    local progress = isCold(at) and 0 or max(0, (at - warmSince) / warmUp)
    return progress >= 1 and 0 or exactInterval * (3 / (1 + 2 * progress) - 1)
  end
  local function getDeficit(at) return resetAt < at and 0 or resetAt - at + count / permits end
  local function advanceResetTime(micros, remainder)
    local carry = floor((count + remainder) / permits)
    resetAt, count = resetAt + micros + carry, count + remainder - carry * permits
  end
  function getWaitMicros(at, calls)
    calls = calls or 1
    local penalty = getWarmUpPenalty(at)
    if penalty > 0 then
      return max(0, floor(
        getDeficit(at) + calls * (exactInterval + penalty) - max(exactInterval + penalty, size)))
    end
    local excess, remainder =
      calls * interval - burstTime, calls * intervalRemainder - burstRemainder
    if resetAt >= at then excess, remainder = excess + (resetAt - at), remainder + count end
    return max(0, excess + ceil(remainder / permits))
  end
  function getAvailableCalls()
    local calls = max(0, floor((size - getDeficit(now)) / (exactInterval + getWarmUpPenalty(now))))
    if calls < capacity and getWaitMicros(now, calls + 1) == 0 then return calls + 1 end
    return (calls > 0 and getWaitMicros(now, calls) > 0) and calls - 1 or calls
  end
  function consumeCalls(at, calls)
    local penalty = floor(calls * getWarmUpPenalty(at))
    if isCold(at) then warmSince = at end
    if resetAt < at then resetAt, count = at, 0 end
    advanceResetTime(calls * interval + penalty, calls * intervalRemainder)
  end
  function refundCalls(chargedAt, calls)
    if resetAt <= chargedAt then return end
    advanceResetTime(
      -calls * interval - floor(calls * getWarmUpPenalty(chargedAt)), -calls * intervalRemainder)
    if resetAt < chargedAt then resetAt, count = chargedAt, 0 end
  end
  function setUsedFraction(fraction)
    local deficit = fraction * size
    resetAt, count = now + floor(deficit), floor(deficit % 1 * permits)
  end
elseif algorithm == FIXED then
  local function getUsedCalls(at) return at < resetAt and count or 0 end
  function getWaitMicros(at)
    -- The window starts in the future if a call in observe mode was charged as if it had waited.
    return max(0, (getUsedCalls(at) + 1 > capacity + EPSILON and resetAt or resetAt - period) - at)
  end
  function getAvailableCalls() return max(0, floor(capacity + EPSILON - getUsedCalls(now))) end
  function consumeCalls(at, calls)
    if at >= resetAt then resetAt, count = at - math.fmod(at, period) + period, 0 end
    count = count + calls
  end
  function refundCalls(chargedAt, calls)
    if chargedAt >= resetAt - period then count = max(0, count - calls) end
  end
  function setUsedFraction(fraction) consumeCalls(now, fraction * capacity - getUsedCalls(now)) end
else
  local function getLastEntryTime() return log == '' and 0 or struct.unpack('<d', log, #log - 15) end
  function getWaitMicros(at)
    local availableAt, excess, offset = getLastEntryTime(), count + 1 - capacity, 1
    while excess > EPSILON and offset < #log do
      local entryTime, calls = struct.unpack('<dd', log, offset)
      availableAt, excess, offset =
        max(availableAt, entryTime + period), excess - calls, offset + 16
    end
    return max(0, availableAt - at)
  end
  function getAvailableCalls() return max(0, floor(capacity + EPSILON - count)) end
  function consumeCalls(at, calls)
    removeExpiredEntries(at, period)
    count = count + calls
    local slotMicros = capacity <= SLOT_COUNT and 1 or max(1, floor(period / SLOT_COUNT))
    if log ~= '' and floor(at / slotMicros) <= floor(getLastEntryTime() / slotMicros) then
      local entryTime, entryCalls = struct.unpack('<dd', log, #log - 15)
      log, at, calls = log:sub(1, -17), max(at, entryTime), entryCalls + calls
    end
    log = log .. struct.pack('<dd', at, calls)
  end
  function refundCalls(chargedAt, calls)
    if chargedAt + period <= now then return end
    for offset = 1, #log, 16 do
      local entryTime, entryCalls = struct.unpack('<dd', log, offset)
      if entryTime >= chargedAt then
        local remainingCalls = entryCalls - calls > EPSILON and entryCalls - calls or 0
        local entry = remainingCalls > 0 and struct.pack('<dd', entryTime, remainingCalls) or ''
        log, count =
          log:sub(1, offset - 1) .. entry .. log:sub(offset + 16), count - entryCalls + remainingCalls
        return
      end
    end
  end
  function setUsedFraction(fraction) consumeCalls(now, fraction * capacity - count) end
end

if minUsedFraction > getUsedFraction(algorithm, size, unit) then
  setUsedFraction(minUsedFraction)
  changed = true
end

local chargedCalls = 0
if refundChargedAt > 0 then
  refundCalls(refundChargedAt, 1)
  chargedCalls, changed = -1, true
end

-- `leases` is (instance id, calls, time) triples. Their calls never sum to more than `leaseBudget`.
local otherLeasedCalls, holderCount = 0, 1
if unusedLeaseCalls >= 0 then
  local otherLeases = {}
  for offset = 1, #leases, 24 do
    local holderId, calls, at = struct.unpack('<ddd', leases, offset)
    if at + LEASE_MICROS > now and holderId ~= instanceId then
      otherLeases[holderCount] = leases:sub(offset, offset + 23)
      otherLeasedCalls, holderCount = otherLeasedCalls + calls, holderCount + 1
    elseif at + LEASE_MICROS > now and min(unusedLeaseCalls, calls) > 0 then
      refundCalls(at, min(unusedLeaseCalls, calls))
      chargedCalls = chargedCalls - min(unusedLeaseCalls, calls)
    end
  end
  leases, changed = table.concat(otherLeases), true
end

local admitted, admittedAt, leasedCalls = 0, now, 0
if acquiresPermit > 0 then
  local requestedAt = algorithm == BUCKET and now - backdate or now
  admittedAt = requestedAt + getWaitMicros(requestedAt)
  if admittedAt - now <= maxWait then
    consumeCalls(admittedAt, 1)
    if requestedLeaseCalls > 0 then
      leasedCalls = max(0, min(requestedLeaseCalls, getAvailableCalls(),
        leaseBudget - otherLeasedCalls, floor(leaseBudget / holderCount)))
      if leasedCalls > 0 then consumeCalls(now, leasedCalls) end
      leases = leases .. struct.pack('<ddd', instanceId, leasedCalls, admittedAt)
    end
    admitted, chargedCalls, changed = 1, chargedCalls + 1 + leasedCalls, true
  end
end

local fullAt = resetAt
if algorithm == SLIDING then
  fullAt = log == '' and 0 or struct.unpack('<d', log, #log - 15) + period
end
local fullIn = max(0, fullAt - now)
totalUsage = max(0, totalUsage + chargedCalls)
if changed then
  local header = struct.pack(HEADER_FORMAT, algorithm, size, unit, resetAt, count, warmSince,
    totalUsage, now, #leases, #log)
  redis.call('SET', KEYS[1], header .. leases .. log,
    'PX', ceil((fullIn + warmUp) / 1000) + TTL_MARGIN_MILLIS)
end
return struct.pack('<dddddddddd', now, admitted, admittedAt, leasedCalls, chargedCalls,
  getAvailableCalls(), getWaitMicros(now), fullIn, getUsedFraction(algorithm, size, unit),
  totalUsage) .. log
