package dev.weir.guard.bulkhead.type;

import dev.weir.config.reader.BlockSchema;
import dev.weir.config.reader.ConfigBlock;
import dev.weir.config.reader.ConfigNode;
import dev.weir.config.reader.PartitionReader;
import dev.weir.config.reader.QuantityParser;
import dev.weir.config.reader.QueueingReader;
import dev.weir.guard.bulkhead.ConcurrencySpec;
import dev.weir.rule.Rate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Reads a rule's {@code concurrency}. */
final class ConcurrencyReader {
  private static final BlockSchema SCHEMA =
      new BlockSchema("max wait max-waiting per tiers max-keys floor ceiling shed-first shed-last");
  private static final BlockSchema TIER_SCHEMA = new BlockSchema("keys max");

  private ConcurrencyReader() {}

  static ConcurrencySpec read(ConfigNode setting, PartitionReader partitionReader) {
    ConfigBlock guard = ConfigBlock.readBlockOrShorthand(setting, SCHEMA, "max");
    ConfigNode max = guard.get("max");
    if (max != null && max.equalsKeyword("auto")) {
      return new ConcurrencySpec(
          AdaptiveConcurrencyReader.read(guard, partitionReader.selector),
          QueueingReader.read(guard, partitionReader.target));
    }
    for (String name : new String[] {"floor", "ceiling", "shed-first", "shed-last"}) {
      guard.rejectIfPresent(name, "without max = auto; set that, or remove it");
    }
    Map<String, ConfigBlock> tiers = PartitionReader.readTierBlocks(guard, TIER_SCHEMA);
    List<Integer> maxCallsByTier = new ArrayList<>(1 + tiers.size());
    maxCallsByTier.add(readMax(guard, false));
    for (ConfigBlock tier : tiers.values()) {
      maxCallsByTier.add(readMax(tier, true));
    }
    return new ConcurrencySpec(
        maxCallsByTier,
        partitionReader.read(guard, Collections.emptyList(), tiers),
        QueueingReader.read(guard, partitionReader.target));
  }

  private static int readMax(ConfigBlock block, boolean isTier) {
    ConfigNode max = block.getRequired("max", "20");
    if (max == null || (isTier && max.equalsKeyword("unlimited"))) {
      return ConcurrencySpec.UNLIMITED;
    }
    if (max.equalsKeyword("auto")) {
      max.reportError("auto finds one limit for all of a rule's calls; write a number for a tier");
      return ConcurrencySpec.UNLIMITED;
    }
    return (int) QuantityParser.parseCount(max, 0, Rate.MAX_PERMITS, ConcurrencySpec.UNLIMITED);
  }
}
