package dev.weir.guard.bulkhead.type;

import dev.weir.config.reader.ConfigBlock;
import dev.weir.config.reader.ConfigNode;
import dev.weir.config.reader.PatternReader;
import dev.weir.config.reader.QuantityParser;
import dev.weir.guard.bulkhead.AdaptiveConcurrencySpec;
import dev.weir.guard.bulkhead.ConcurrencySpec;
import dev.weir.rule.Rate;
import dev.weir.rule.RuleSelector;
import org.jspecify.annotations.Nullable;

/** Reads the settings of a {@code concurrency} whose {@code max} is {@code auto}. */
final class AdaptiveConcurrencyReader {
  private AdaptiveConcurrencyReader() {}

  static AdaptiveConcurrencySpec read(ConfigBlock guard, RuleSelector selector) {
    for (String name : new String[] {"per", "tiers", "max-keys"}) {
      ConfigNode setting = guard.get(name);
      if (setting != null && !(name.equals("per") && setting.isOff())) {
        setting.reportError(
            "cannot be combined with max = auto, which finds one limit for all of the rule's calls; move it"
                + " to a second rule with a number for max");
      }
    }
    int floor =
        (int) guard.getCount("floor", 1, Rate.MAX_PERMITS, AdaptiveConcurrencySpec.DEFAULT_FLOOR);
    return new AdaptiveConcurrencySpec(
        floor,
        readCeiling(guard.get("ceiling"), floor),
        PatternReader.readCallMatcher(guard.getFullyResolved("shed-first"), selector),
        PatternReader.readCallMatcher(guard.getFullyResolved("shed-last"), selector));
  }

  private static int readCeiling(@Nullable ConfigNode setting, int floor) {
    if (setting == null || setting.equalsKeyword("unlimited")) {
      return ConcurrencySpec.UNLIMITED;
    }
    int ceiling =
        (int) QuantityParser.parseCount(setting, 1, Rate.MAX_PERMITS, ConcurrencySpec.UNLIMITED);
    if (ceiling < floor) {
      setting.reportError("is below the floor of " + floor + "; raise it, or lower the floor");
    }
    return ceiling;
  }
}
