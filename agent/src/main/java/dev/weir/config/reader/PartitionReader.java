package dev.weir.config.reader;

import dev.weir.config.hocon.ValidationErrors;
import dev.weir.rule.AttributeKey;
import dev.weir.rule.PartitionSpec;
import dev.weir.rule.RuleSelector;
import dev.weir.rule.TargetType;
import dev.weir.rule.match.CallPattern;
import dev.weir.rule.match.HttpPattern;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads {@code per}, {@code max-keys} and the keys of each tier, for the guards of one rule. */
public final class PartitionReader {
  private static final List<String> KEY_FORMS =
      Arrays.asList(
          "ip", "host", "path", "path.NAME", "header.NAME", "query.NAME", "cookie.NAME", "arg.N");
  private static final int MIN_KEY_CAPACITY = 16;
  private static final int MAX_KEY_CAPACITY = 10_000_000;

  public final TargetType target;

  public final RuleSelector selector;
  private final KeyReader keyReader;

  PartitionReader(RuleSelector selector, KeyReader keyReader) {
    this.target = selector.target;
    this.selector = selector;
    this.keyReader = keyReader;
  }

  /** A guard's tiers by name, in file order. */
  public static Map<String, ConfigBlock> readTierBlocks(ConfigBlock guard, BlockSchema schema) {
    ConfigNode setting = guard.get("tiers");
    if (setting == null) {
      return Collections.emptyMap();
    }
    if (!setting.isBlock()) {
      setting.reportError(
          "must be a block of named tiers; write tiers { gold { keys = [acme], ... } }");
    }
    Map<String, ConfigBlock> tiers = new LinkedHashMap<>();
    for (ConfigNode tier : setting.getEntries()) {
      if (tier.isBlock()) {
        tiers.put(tier.name, schema.read(tier));
      } else if (!tier.isAbsent()) {
        // Reported on the parent, because the name may be a secret key that belongs in keys =
        // [...].
        setting.reportError(
            "each tier is a named block; write tiers { gold { keys = [acme], ... } }");
      }
    }
    return Collections.unmodifiableMap(tiers);
  }

  public PartitionSpec read(
      ConfigBlock guard, List<AttributeKey> defaultKeys, Map<String, ConfigBlock> tiers) {
    ConfigNode per = guard.get("per");
    int previousErrorCount = per == null ? 0 : per.getErrorCount();
    List<AttributeKey> keys = per == null ? defaultKeys : readKeys(per);
    if (per != null && per.getErrorCount() > previousErrorCount && keys.isEmpty()) {
      return PartitionSpec.NONE;
    }
    if (keys.isEmpty()) {
      guard.rejectIfPresent("max-keys", "without per; add per, or remove it");
      guard.rejectIfPresent("tiers", "without per; add per, such as per = header.X-Tenant");
      return PartitionSpec.NONE;
    }
    int maxKeys =
        (int)
            guard.getCount(
                "max-keys", MIN_KEY_CAPACITY, MAX_KEY_CAPACITY, PartitionSpec.DEFAULT_MAX_KEYS);
    ConfigNode tiersSetting = guard.get("tiers");
    if (tiersSetting == null || tiers.isEmpty()) {
      return new PartitionSpec(keys, maxKeys, Collections.emptyList());
    }
    if (keys.size() > 1) {
      tiersSetting.reportError(
          "tiers need a per with a single key; keep one key, or remove the tiers");
      return PartitionSpec.NONE;
    }
    try {
      return new PartitionSpec(keys, maxKeys, new TierReader(keys.get(0), target).read(tiers));
    } catch (IllegalArgumentException e) {
      tiersSetting.reportError(e);
      return PartitionSpec.NONE;
    }
  }

  private List<AttributeKey> readKeys(ConfigNode per) {
    if (per.isOff()) {
      return Collections.emptyList();
    }
    Set<AttributeKey> keys = new LinkedHashSet<>();
    for (ConfigNode item : per.getItems()) {
      String text = item.getText();
      AttributeKey key = text == null ? null : keyReader.read(item, text, target, KEY_FORMS);
      if (key != null && key.kind == AttributeKey.Kind.SEGMENT) {
        checkPathVariable(item, key.name);
      }
      if (key != null && !keys.add(key)) {
        item.reportError("names " + key + " twice; keep one");
      }
    }
    return Collections.unmodifiableList(new ArrayList<>(keys));
  }

  private void checkPathVariable(ConfigNode item, String name) {
    if (!target.isHttp()) {
      item.reportError(
          "path.NAME needs an inbound or outbound pattern with {NAME}; use another key");
      return;
    }
    for (CallPattern pattern : selector.patterns) {
      if (!((HttpPattern) pattern).hasPathVariable(name)) {
        item.reportError(
            ValidationErrors.quote(pattern.toString())
                + " has no {"
                + name
                + "} to read; put it in every pattern, and not between two **");
        return;
      }
    }
  }
}
