package dev.weir.redis;

import dev.weir.guard.ratelimit.RateLimitSpec.Algorithm;
import dev.weir.guard.ratelimit.distributed.DistributedLimitParameters;
import dev.weir.guard.ratelimit.distributed.StoreRequest;
import dev.weir.guard.ratelimit.distributed.StoreResponse;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.charset.StandardCharsets;

/**
 * Encodes requests and decodes responses in the format of {@code rate-limit.lua}: arrays of
 * doubles.
 */
final class ScriptCodec {
  /** Part of every key. Increment it when the format that the scripts store changes. */
  private static final String VERSION = "v1";

  private static final long NANOS_PER_MICRO = 1000;

  private ScriptCodec() {}

  static byte[] encodeKey(String namespace, String keyName) {
    return (namespace + ":" + VERSION + ":" + keyName).getBytes(StandardCharsets.UTF_8);
  }

  /**
   * {@code instanceId} distinguishes this JVM's leases from those of others, and must fit in a
   * double.
   */
  static byte[] encodeRequest(StoreRequest request, long instanceId) {
    DistributedLimitParameters limitParameters = request.limitParameters;
    long permits = limitParameters.quota.rate.permits;
    long periodMicros =
        (limitParameters.quota.rate.periodNanos + NANOS_PER_MICRO - 1) / NANOS_PER_MICRO;
    long capacityPermits =
        limitParameters.algorithm == Algorithm.LEAKY_BUCKET
            ? limitParameters.cost
            : limitParameters.quota.burst;
    long[] ruleValues = {
      encodeAlgorithm(limitParameters.algorithm),
      capacityPermits / limitParameters.cost,
      periodMicros,
      permits,
      toWholeMicros(limitParameters.cost, permits, periodMicros),
      limitParameters.cost * (periodMicros % permits) % permits,
      toWholeMicros(capacityPermits, permits, periodMicros),
      capacityPermits * (periodMicros % permits) % permits,
      limitParameters.warmUpNanos / NANOS_PER_MICRO,
      limitParameters.maxWaitNanos / NANOS_PER_MICRO,
      limitParameters.usageDecayNanos / NANOS_PER_MICRO,
      limitParameters.leaseBudget
    };
    long[] callValues = {
      request.refundChargedAtMicros,
      request.acquiresPermit ? 1 : 0,
      request.backdateNanos / NANOS_PER_MICRO,
      instanceId,
      request.unusedLeaseCalls,
      request.requestedLeaseCalls
    };
    ByteBuffer buffer =
        ByteBuffer.allocate((ruleValues.length + 1 + callValues.length) * Double.BYTES)
            .order(ByteOrder.LITTLE_ENDIAN);
    putAll(buffer, ruleValues);
    buffer.putDouble(request.minUsedFraction);
    putAll(buffer, callValues);
    return buffer.array();
  }

  private static void putAll(ByteBuffer buffer, long[] numbers) {
    for (long number : numbers) {
      buffer.putDouble((double) number);
    }
  }

  private static int encodeAlgorithm(Algorithm algorithm) {
    return algorithm == Algorithm.SLIDING_WINDOW ? 3 : algorithm == Algorithm.FIXED_WINDOW ? 2 : 1;
  }

  private static long toWholeMicros(long permitCount, long permits, long periodMicros) {
    return permitCount * (periodMicros / permits)
        + permitCount * (periodMicros % permits) / permits;
  }

  static StoreResponse decodeResponse(byte[] reply) {
    DoubleBuffer buffer = ByteBuffer.wrap(reply).order(ByteOrder.LITTLE_ENDIAN).asDoubleBuffer();
    double nowMicros = buffer.get();
    StoreResponse response = new StoreResponse();
    response.admitted = buffer.get() > 0;
    response.chargedAtMicros = (long) buffer.get();
    response.leasedCalls = (long) buffer.get();
    response.chargedCalls = (long) buffer.get();
    response.availableCalls = (long) buffer.get();
    response.nextPermitInNanos = ((long) buffer.get()) * NANOS_PER_MICRO;
    response.fullInNanos = ((long) buffer.get()) * NANOS_PER_MICRO;
    response.usedFraction = buffer.get();
    response.totalUsage = buffer.get();
    response.windowLog = new double[buffer.remaining()];
    for (int i = 0; i < response.windowLog.length; i += 2) {
      response.windowLog[i] = (nowMicros - buffer.get()) * NANOS_PER_MICRO;
      response.windowLog[i + 1] = buffer.get();
    }
    return response;
  }
}
