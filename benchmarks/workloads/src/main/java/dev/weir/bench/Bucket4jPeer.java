package dev.weir.bench;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.github.bucket4j.Bandwidth;
import io.github.bucket4j.Bucket;
import java.time.Duration;
import java.util.function.Consumer;

/** Bucket4j with its defaults: lock-free, on the millisecond clock. */
final class Bucket4jPeer {
  private Bucket4jPeer() {}

  static GuardedCall createLimiter(Capacity capacity) {
    Bucket bucket =
        Bucket.builder()
            .addLimit(limit ->
                limit
                    .capacity(capacity.getRate())
                    .refillGreedy(capacity.getRate(), Capacity.PERIOD))
            .build();
    return GuardedCall.withLimiter(() -> bucket.tryConsume(1));
  }

  static Consumer<String> createKeyedLimiter(Duration refillInterval, int burst, int maxKeys) {
    Bandwidth bandwidth =
        Bandwidth.builder().capacity(burst).refillGreedy(1, refillInterval).build();
    LoadingCache<String, Bucket> buckets =
        Caffeine.newBuilder()
            .maximumSize(maxKeys)
            .expireAfterAccess(Duration.ofHours(1))
            .build(key -> Bucket.builder().addLimit(bandwidth).build());
    return client -> {
      BenchmarkChecks.requireAdmitted(buckets.get(client).tryConsume(1));
      App.serve(client);
    };
  }
}
