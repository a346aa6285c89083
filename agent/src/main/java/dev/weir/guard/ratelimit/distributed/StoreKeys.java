package dev.weir.guard.ratelimit.distributed;

import dev.weir.guard.KeyHash;
import dev.weir.guard.ratelimit.RateLimitSpec;
import dev.weir.rule.Rule;
import dev.weir.rule.text.TextFormat;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Derives store keys from the rules alone, so that all JVMs compute the same keys. */
final class StoreKeys {
  private static final int DIGEST_BYTES = 18;

  private StoreKeys() {}

  private static MessageDigest createSha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      // Every JVM is required to provide SHA-256.
      throw new IllegalStateException(e);
    }
  }

  /**
   * Returns a label such as {@code login:1min}. A limit is identified by its period rather than its
   * index in the list, so that it keeps its state when another limit is added or removed.
   */
  @SuppressWarnings("ReferenceEquality") // A rule may have two equal limits.
  static String createLabel(Rule rule, RateLimitSpec limit) {
    int occurrence = 1;
    for (RateLimitSpec other : rule.listGuards(RateLimitSpec.class)) {
      if (other == limit) {
        break;
      }
      boolean hasSameLabel =
          other.isDistributed
              && formatPeriodAndCount(other).equals(formatPeriodAndCount(limit))
              && other.partition.keys.equals(limit.partition.keys);
      occurrence += hasSameLabel ? 1 : 0;
    }
    return rule.name
        + ":"
        + formatPeriodAndCount(limit)
        + (occurrence == 1 ? "" : "-" + occurrence);
  }

  private static String formatPeriodAndCount(RateLimitSpec limit) {
    return TextFormat.formatDuration(limit.quotas.get(0).rate.periodNanos)
        + (limit.countMode == RateLimitSpec.CountMode.FAILURES ? "-failures" : "");
  }

  /**
   * Unlike {@link KeyHash}, this uses no secret, so it must be wide enough to resist collision
   * attacks.
   */
  static String computeDigest(RateLimitSpec limit, @Nullable String @Nullable [] parts) {
    if (!limit.partition.isKeyed()) {
      return "all";
    }
    MessageDigest digest = createSha256();
    for (int i = 0; i < limit.partition.keys.size(); i++) {
      updateDigest(digest, limit.partition.keys.get(i).toString());
      updateDigest(digest, Objects.requireNonNull(parts)[i]);
    }
    return Base64.getUrlEncoder().encodeToString(Arrays.copyOf(digest.digest(), DIGEST_BYTES));
  }

  private static void updateDigest(MessageDigest digest, @Nullable String text) {
    byte[] bytes = text == null ? new byte[0] : text.getBytes(StandardCharsets.UTF_8);
    digest.update(ByteBuffer.allocate(4).putInt(text == null ? -1 : bytes.length).array());
    digest.update(bytes);
  }
}
