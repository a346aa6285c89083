package dev.weir.guard.ratelimit.type;

import dev.weir.config.reader.BlockSchema;
import dev.weir.config.reader.ConfigBlock;
import dev.weir.config.reader.ConfigNode;
import dev.weir.config.reader.PartitionReader;
import dev.weir.config.reader.QuantityParser;
import dev.weir.config.reader.QueueingReader;
import dev.weir.guard.ratelimit.Quota;
import dev.weir.guard.ratelimit.RateLimitSpec;
import dev.weir.guard.ratelimit.RateLimitSpec.Algorithm;
import dev.weir.guard.ratelimit.RateLimitSpec.CountMode;
import dev.weir.rule.GuardSpec;
import dev.weir.rule.Rate;
import dev.weir.rule.TargetType;
import dev.weir.rule.text.TextFormat;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Reads a rule's {@code limit}. */
final class RateLimitReader {
  private static final BlockSchema SCHEMA =
      new BlockSchema(
          "rate algorithm burst wait max-waiting count warm-up cost per tiers max-keys headers shared");
  private static final BlockSchema TIER_SCHEMA = new BlockSchema("keys rate burst");

  private RateLimitReader() {}

  static List<GuardSpec> read(ConfigNode setting, PartitionReader partitionReader) {
    List<GuardSpec> limits = new ArrayList<>(1);
    for (ConfigNode item : setting.getNonEmptyItems()) {
      limits.add(
          readLimit(ConfigBlock.readBlockOrShorthand(item, SCHEMA, "rate"), partitionReader));
    }
    return limits;
  }

  private static RateLimitSpec readLimit(ConfigBlock limit, PartitionReader partitionReader) {
    TargetType target = partitionReader.target;
    boolean defaultsToSlidingWindow = target.prefersSlidingWindow() && limit.get("burst") == null;
    Algorithm algorithm =
        limit.getEnum(
            "algorithm",
            Algorithm.values(),
            defaultsToSlidingWindow ? Algorithm.SLIDING_WINDOW : Algorithm.TOKEN_BUCKET);
    Map<String, ConfigBlock> tiers = PartitionReader.readTierBlocks(limit, TIER_SCHEMA);
    List<Quota> quotas = new ArrayList<>(1 + tiers.size());
    quotas.add(readQuota(limit, algorithm, false));
    for (ConfigBlock tier : tiers.values()) {
      quotas.add(readQuota(tier, algorithm, true));
    }
    long warmUpNanos = limit.getDurationNanosOrZero("warm-up");
    if (warmUpNanos > 0
        && algorithm != Algorithm.TOKEN_BUCKET
        && algorithm != Algorithm.LEAKY_BUCKET) {
      limit.rejectIfPresent("warm-up", formatTokenBucketHint(algorithm));
    }
    if (!target.sendsResponses()) {
      limit.rejectIfPresent(
          "headers", "on " + target + " rules, which send no response; remove it");
    }
    return new RateLimitSpec(
        algorithm,
        quotas,
        partitionReader.read(limit, Collections.emptyList(), tiers),
        QueueingReader.read(limit, target),
        limit.getEnum("count", CountMode.values(), CountMode.CALLS),
        readCost(limit, quotas),
        warmUpNanos,
        target.sendsResponses() && limit.getBoolean("headers"),
        limit.getBoolean("shared"));
  }

  private static Quota readQuota(ConfigBlock block, Algorithm algorithm, boolean isTier) {
    ConfigNode setting = block.getRequired("rate", "100/s");
    if (setting != null && isTier && setting.equalsKeyword("unlimited")) {
      block.rejectIfPresent("burst", "with rate = unlimited; remove it");
      return Quota.UNLIMITED;
    }
    Rate rate = setting == null ? null : QuantityParser.parseRate(setting);
    long burst = rate == null ? 1 : rate.permits;
    ConfigNode burstSetting = block.get("burst");
    if (algorithm != Algorithm.TOKEN_BUCKET) {
      block.rejectIfPresent("burst", formatTokenBucketHint(algorithm));
    } else if (burstSetting != null) {
      burst = QuantityParser.parseCount(burstSetting, burst == 0 ? 0 : 1, Rate.MAX_PERMITS, burst);
      if (rate != null
          && rate.permits > 0
          && (double) burst / rate.permits * rate.periodNanos > Rate.MAX_NANOS) {
        burstSetting.reportError(
            "would take more than 3660 days to refill; lower it, or raise the rate");
      }
    }
    // A burst is accepted with a rate of 0/s, so that one edit makes a rule reject all calls.
    return rate == null ? Quota.UNLIMITED : new Quota(rate, rate.permits == 0 ? 0 : burst);
  }

  private static String formatTokenBucketHint(Algorithm algorithm) {
    return "with "
        + TextFormat.formatEnum(algorithm)
        + "; set algorithm = token-bucket, or remove it";
  }

  private static long readCost(ConfigBlock limit, List<Quota> quotas) {
    ConfigNode setting = limit.get("cost");
    if (setting == null) {
      return 1;
    }
    long cost = QuantityParser.parseCount(setting, 1, Rate.MAX_PERMITS, 1);
    for (Quota quota : quotas) {
      if (quota.burst > 0 && cost > quota.burst) {
        setting.reportError(
            "is more than the "
                + quota.burst
                + " that "
                + quota.rate
                + " allows at once, so no call could pass; lower it, or raise the burst or rate");
        break;
      }
    }
    return cost;
  }
}
