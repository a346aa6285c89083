package dev.weir.guard.ratelimit;

import dev.weir.rule.GuardSpec;
import dev.weir.rule.PartitionSpec;
import dev.weir.rule.QueueSpec;
import dev.weir.rule.format.GuardFormatter;
import dev.weir.rule.text.TextFormat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One {@code limit}, with defaults applied. */
public final class RateLimitSpec extends GuardSpec {
  public static final String NAME = "limit";

  /** How permits are spread over time. */
  public enum Algorithm {
    TOKEN_BUCKET,
    LEAKY_BUCKET,
    FIXED_WINDOW,
    SLIDING_WINDOW
  }

  /** Which calls consume their permit. */
  public enum CountMode {
    CALLS,
    FAILURES
  }

  public final Algorithm algorithm;

  /** Indexed by tier number: the limit's default quota, then each tier's. */
  public final List<Quota> quotas;

  public final CountMode countMode;
  public final long cost;

  /** 0 for none. Only the token bucket and the leaky bucket support warm-up. */
  public final long warmUpNanos;

  /** Whether inbound responses carry {@code X-RateLimit-*}. */
  public final boolean sendsHeaders;

  /** {@code shared}: whether the state is in Redis and shared by all instances. */
  public final boolean isDistributed;

  public RateLimitSpec(
      Algorithm algorithm,
      List<Quota> quotas,
      PartitionSpec partition,
      QueueSpec queue,
      CountMode countMode,
      long cost,
      long warmUpNanos,
      boolean sendsHeaders,
      boolean isDistributed) {
    super(partition, queue);
    this.algorithm = algorithm;
    this.quotas = quotas;
    this.countMode = countMode;
    this.cost = cost;
    this.warmUpNanos = warmUpNanos;
    this.sendsHeaders = sendsHeaders;
    this.isDistributed = isDistributed;
  }

  @Override
  public String getName() {
    return NAME;
  }

  @Override
  public boolean isShared() {
    return isDistributed;
  }

  @Override
  public List<String> formatSettings(boolean masksSecrets) {
    List<List<String>> settingsByTier = new ArrayList<>();
    for (Quota quota : quotas) {
      List<String> quotaSettings = new ArrayList<>();
      quotaSettings.add("rate = " + (quota.isUnlimited() ? "unlimited" : quota.rate));
      if (algorithm == Algorithm.TOKEN_BUCKET && !quota.isUnlimited()) {
        quotaSettings.add("burst = " + quota.burst);
      }
      settingsByTier.add(quotaSettings);
    }
    List<String> settings = new ArrayList<>(settingsByTier.get(0));
    settings.add("algorithm = " + TextFormat.formatEnum(algorithm));
    settings.add("cost = " + cost);
    settings.add("count = " + TextFormat.formatEnum(countMode));
    if (warmUpNanos > 0) {
      settings.add("warm-up = " + TextFormat.formatDuration(warmUpNanos));
    }
    if (sendsHeaders) {
      settings.add("headers = true");
    }
    if (isDistributed) {
      settings.add("shared = true");
    }
    GuardFormatter.addQueueing(settings, queue);
    new GuardFormatter(masksSecrets).addPartition(settings, partition, settingsByTier);
    return settings;
  }

  @Override
  protected List<?> listValues() {
    return Arrays.asList(
        algorithm,
        quotas,
        partition,
        queue,
        countMode,
        cost,
        warmUpNanos,
        sendsHeaders,
        isDistributed);
  }
}
