package dev.weir.bench;

import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.redis.jedis.Bucket4jJedis;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.RedisClient;

/**
 * Makes admitted calls at the maximum rate, and prints the decisions per second for each of {@link
 * #THREAD_COUNTS}. Arguments: {@code IMPLEMENTATION PORT hot|cold MILLIS}. A rejection fails the
 * run.
 */
public final class RedisDecisionMain {
  static final String BUCKET4J = "Bucket4j";
  static final String SCRIPT = "A script per call";
  static final int[] THREAD_COUNTS = {1, 16};
  static final long HOT_RATE = 1_000_000_000;
  static final long COLD_RATE = 10;

  private static final String TOKEN_BUCKET_SCRIPT =
      """
      local time = redis.call('TIME')
      local now, step = time[1] * 1000000 + time[2], 1000000 / ARGV[1]
      local fullAt = math.max(now, tonumber(redis.call('GET', KEYS[1]) or 0)) + step
      if fullAt - now > 1000000 then return 0 end
      redis.call('SET', KEYS[1], fullAt, 'PX', 1000 + math.ceil((fullAt - now) / 1000))
      return 1
      """;

  private RedisDecisionMain() {}

  public static void main(String[] args) throws InterruptedException {
    boolean isHotKey = args[2].equals("hot");
    Consumer<String> call =
        createLimiter(args[0], Integer.parseInt(args[1]), isHotKey ? HOT_RATE : COLD_RATE);
    AtomicLong keySequence = new AtomicLong();
    Supplier<String> keySupplier =
        isHotKey ? () -> "hot" : () -> "client-" + keySequence.incrementAndGet();
    BenchmarkChecks.waitUntil(
        "a call was admitted",
        () -> !BenchmarkChecks.isRejected(() -> call.accept(keySupplier.get())));
    long durationMillis = Long.parseLong(args[3]);
    measureCallsPerSecond(
        call, keySupplier, THREAD_COUNTS[THREAD_COUNTS.length - 1], 2 * durationMillis);
    List<String> rates = new ArrayList<>();
    for (int threadCount : THREAD_COUNTS) {
      rates.add(
          Double.toString(measureCallsPerSecond(call, keySupplier, threadCount, durationMillis)));
    }
    System.out.println(String.join(" ", rates));
  }

  private static Consumer<String> createLimiter(String name, int port, long rate) {
    if (name.equals(WeirRules.NAME)) {
      return App::serve;
    }
    ConnectionPoolConfig poolConfig = new ConnectionPoolConfig();
    poolConfig.setMaxTotal(THREAD_COUNTS[THREAD_COUNTS.length - 1]);
    poolConfig.setMaxIdle(poolConfig.getMaxTotal());
    RedisClient redis =
        RedisClient.builder().hostAndPort("127.0.0.1", port).poolConfig(poolConfig).build();
    if (name.equals(SCRIPT)) {
      String scriptSha = redis.scriptLoad(TOKEN_BUCKET_SCRIPT);
      List<String> arguments = List.of(Long.toString(rate));
      return key ->
          BenchmarkChecks.requireAdmitted(
              redis.evalsha(scriptSha, List.of(key), arguments).equals(1L));
    }
    Duration oneSecond = Duration.ofSeconds(1);
    var buckets =
        Bucket4jJedis.casBasedBuilder(redis)
            .expirationAfterWrite(
                ExpirationAfterWriteStrategy.basedOnTimeForRefillingBucketUpToMax(oneSecond))
            .build();
    BucketConfiguration limit =
        BucketConfiguration.builder()
            .addLimit(bandwidth -> bandwidth.capacity(rate).refillGreedy(rate, oneSecond))
            .build();
    return key ->
        BenchmarkChecks.requireAdmitted(
            buckets.getProxy(key.getBytes(StandardCharsets.UTF_8), () -> limit).tryConsume(1));
  }

  private static double measureCallsPerSecond(
      Consumer<String> call, Supplier<String> keySupplier, int threadCount, long durationMillis)
      throws InterruptedException {
    AtomicBoolean stopRequested = new AtomicBoolean();
    List<CompletableFuture<Long>> callCounts = new ArrayList<>();
    long startNanos = System.nanoTime();
    for (int i = 0; i < threadCount; i++) {
      Supplier<Long> loop =
          () -> {
            long callCount = 0;
            for (; !stopRequested.get(); callCount++) {
              call.accept(keySupplier.get());
            }
            return callCount;
          };
      callCounts.add(CompletableFuture.supplyAsync(loop, task -> new Thread(task).start()));
    }
    Thread.sleep(durationMillis);
    stopRequested.set(true);
    return callCounts.stream().mapToLong(CompletableFuture::join).sum()
        * 1e9
        / (System.nanoTime() - startNanos);
  }
}
