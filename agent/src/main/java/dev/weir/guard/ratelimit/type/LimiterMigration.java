package dev.weir.guard.ratelimit.type;

import dev.weir.guard.Guard;
import dev.weir.guard.ratelimit.RateLimitSpec;
import dev.weir.guard.ratelimit.RateLimiter;
import dev.weir.rule.Rate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Pairs a rule's new limits with its previous limiters by similarity, since limits in a list have
 * no names.
 */
final class LimiterMigration {
  private static final int MAX_SIMILARITY = 3;

  private LimiterMigration() {}

  /**
   * Returns, for each of {@code specs}, the most similar previous limiter or null. Each limiter is
   * used at most once.
   */
  static List<@Nullable RateLimiter> matchLimiters(
      List<RateLimitSpec> specs, List<Guard> previousLimiters) {
    List<@Nullable RateLimiter> matchedLimiters =
        new ArrayList<>(Collections.nCopies(specs.size(), null));
    List<RateLimiter> unmatchedLimiters = new ArrayList<>();
    for (Guard limiter : previousLimiters) {
      unmatchedLimiters.add((RateLimiter) limiter);
    }
    for (int requiredSimilarity = MAX_SIMILARITY; requiredSimilarity >= 0; requiredSimilarity--) {
      for (int i = 0; i < specs.size(); i++) {
        for (int j = 0; j < unmatchedLimiters.size() && matchedLimiters.get(i) == null; j++) {
          if (computeSimilarity(specs.get(i), unmatchedLimiters.get(j).spec)
              >= requiredSimilarity) {
            matchedLimiters.set(i, unmatchedLimiters.remove(j));
          }
        }
      }
    }
    return matchedLimiters;
  }

  private static int computeSimilarity(RateLimitSpec spec, RateLimitSpec otherSpec) {
    if (!spec.partition.keys.equals(otherSpec.partition.keys)) {
      return 0;
    }
    Rate rate = spec.quotas.get(0).rate;
    Rate otherRate = otherSpec.quotas.get(0).rate;
    if (rate.equals(otherRate)) {
      return MAX_SIMILARITY;
    }
    return rate.periodNanos == otherRate.periodNanos ? 2 : 1;
  }
}
