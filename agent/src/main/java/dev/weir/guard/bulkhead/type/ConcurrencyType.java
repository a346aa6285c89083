package dev.weir.guard.bulkhead.type;

import dev.weir.config.reader.ConfigNode;
import dev.weir.config.reader.PartitionReader;
import dev.weir.guard.Gauge;
import dev.weir.guard.Guard;
import dev.weir.guard.GuardContext;
import dev.weir.guard.GuardType;
import dev.weir.guard.bulkhead.Bulkhead;
import dev.weir.guard.bulkhead.BulkheadGauges;
import dev.weir.guard.bulkhead.ConcurrencySpec;
import dev.weir.guard.bulkhead.adaptive.AdaptiveBulkhead;
import dev.weir.rule.GuardSpec;
import dev.weir.rule.Rule;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code concurrency} guard type. */
public final class ConcurrencyType extends GuardType {
  public ConcurrencyType() {
    super(ConcurrencySpec.NAME, 300);
  }

  @Override
  public List<GuardSpec> readSpecs(ConfigNode setting, PartitionReader partitionReader) {
    return Collections.singletonList(ConcurrencyReader.read(setting, partitionReader));
  }

  @Override
  public List<Bulkhead> createGuards(
      Rule rule, boolean isObserved, List<Guard> previousGuards, GuardContext context) {
    ConcurrencySpec spec = rule.listGuards(ConcurrencySpec.class).get(0);
    Bulkhead previous = previousGuards.isEmpty() ? null : (Bulkhead) previousGuards.get(0);
    return Collections.singletonList(
        spec.adaptive == null
            ? new Bulkhead(spec, previous)
            : AdaptiveBulkhead.of(
                spec, isObserved, context.getClock(), context.getCpuGauge(), previous));
  }

  @Override
  public @Nullable String describeLimit(GuardSpec spec, Map<Gauge, Integer> gauges) {
    Integer limit = gauges.get(BulkheadGauges.LIMIT);
    return limit == null ? null : limit.toString();
  }
}
