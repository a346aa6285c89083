package dev.weir.guard.ratelimit.type;

import dev.weir.config.reader.ConfigNode;
import dev.weir.config.reader.PartitionReader;
import dev.weir.guard.Gauge;
import dev.weir.guard.Guard;
import dev.weir.guard.GuardContext;
import dev.weir.guard.GuardType;
import dev.weir.guard.ratelimit.Quota;
import dev.weir.guard.ratelimit.RateLimitSpec;
import dev.weir.guard.ratelimit.RateLimiter;
import dev.weir.rule.GuardSpec;
import dev.weir.rule.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code limit} guard type. A rule may have several limits. */
public final class RateLimitType extends GuardType {
  public RateLimitType() {
    super(RateLimitSpec.NAME, 200);
  }

  @Override
  public List<GuardSpec> readSpecs(ConfigNode setting, PartitionReader partitionReader) {
    return RateLimitReader.read(setting, partitionReader);
  }

  @Override
  public boolean usesFailureSettings(List<GuardSpec> specs) {
    for (GuardSpec spec : specs) {
      if (((RateLimitSpec) spec).countMode == RateLimitSpec.CountMode.FAILURES) {
        return true;
      }
    }
    return false;
  }

  @Override
  public List<RateLimiter> createGuards(
      Rule rule, boolean isObserved, List<Guard> previousGuards, GuardContext context) {
    List<RateLimitSpec> specs = rule.listGuards(RateLimitSpec.class);
    List<@Nullable RateLimiter> previousLimiters =
        LimiterMigration.matchLimiters(specs, previousGuards);
    List<RateLimiter> limiters = new ArrayList<>(specs.size());
    for (int i = 0; i < specs.size(); i++) {
      RateLimitSpec spec = specs.get(i);
      RateLimiter previous = previousLimiters.get(i);
      limiters.add(
          spec.isDistributed
              ? DistributedLimiterFactory.createLimiter(rule, spec, isObserved, previous, context)
              : RateLimiter.of(spec, isObserved, context.getClock(), previous));
    }
    return limiters;
  }

  @Override
  public boolean enforcesQuota() {
    return true;
  }

  @Override
  public String describeLimit(GuardSpec spec, Map<Gauge, Integer> gauges) {
    Quota defaultQuota = ((RateLimitSpec) spec).quotas.get(0);
    return defaultQuota.isUnlimited() ? "by tier" : defaultQuota.rate.toString();
  }
}
