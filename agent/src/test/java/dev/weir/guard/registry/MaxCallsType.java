package dev.weir.guard.registry;

import dev.weir.config.reader.BlockSchema;
import dev.weir.config.reader.ConfigBlock;
import dev.weir.config.reader.ConfigNode;
import dev.weir.config.reader.PartitionReader;
import dev.weir.guard.Gauge;
import dev.weir.guard.Guard;
import dev.weir.guard.GuardContext;
import dev.weir.guard.GuardType;
import dev.weir.guard.Permit;
import dev.weir.guard.WaitQueue;
import dev.weir.rule.GuardSpec;
import dev.weir.rule.PartitionSpec;
import dev.weir.rule.QueueSpec;
import dev.weir.rule.Rule;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** A test-only guard type: {@code max-calls = N} admits N calls in total, across reloads. */
final class MaxCallsType extends GuardType {
  static final String NAME = "max-calls";
  static final Gauge USED_CALLS = new Gauge("weir_used_calls", "Calls that were admitted.", null);

  private static final BlockSchema SCHEMA = new BlockSchema("total");

  /** Between {@code breaker} and {@code limit}. */
  MaxCallsType() {
    super(NAME, 150);
  }

  @Override
  public List<GuardSpec> readSpecs(ConfigNode setting, PartitionReader partitionReader) {
    ConfigBlock block = ConfigBlock.readBlockOrShorthand(setting, SCHEMA, "total");
    return List.of(new MaxCallsSpec(block.getCount("total", 0, 100, 1)));
  }

  @Override
  public List<Guard> createGuards(
      Rule rule, boolean isObserved, List<Guard> previousGuards, GuardContext context) {
    AtomicInteger usedCount =
        previousGuards.isEmpty()
            ? new AtomicInteger()
            : ((MaxCallsGuard) previousGuards.getFirst()).usedCount;
    return List.of(new MaxCallsGuard(rule.listGuards(MaxCallsSpec.class).getFirst(), usedCount));
  }

  private static final class MaxCallsSpec extends GuardSpec {
    final long total;

    MaxCallsSpec(long total) {
      super(PartitionSpec.NONE, QueueSpec.NONE);
      this.total = total;
    }

    @Override
    public String getName() {
      return NAME;
    }

    @Override
    public List<String> formatSettings(boolean masksSecrets) {
      return List.of("total = " + total);
    }

    @Override
    protected List<?> listValues() {
      return List.of(total, partition, queue);
    }
  }

  private static final class MaxCallsGuard extends Guard {
    final AtomicInteger usedCount;
    private final MaxCallsSpec spec;

    MaxCallsGuard(MaxCallsSpec spec, AtomicInteger usedCount) {
      super(spec.partition, spec.queue, new WaitQueue());
      this.spec = spec;
      this.usedCount = usedCount;
    }

    @Override
    public boolean tryAcquire(Permit permit) {
      permit.retryAfterNanos = 0;
      return usedCount.getAndUpdate(count -> count < spec.total ? count + 1 : count) < spec.total;
    }

    @Override
    public void refundPermit(Permit permit) {
      usedCount.decrementAndGet();
    }

    @Override
    public String describeRejection(Permit permit) {
      return "max-calls of " + spec.total + " reached";
    }

    @Override
    public void collectGauges(Map<Gauge, Integer> values) {
      values.put(USED_CALLS, usedCount.get());
    }
  }
}
