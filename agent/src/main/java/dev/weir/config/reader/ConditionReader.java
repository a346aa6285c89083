package dev.weir.config.reader;

import dev.weir.config.hocon.DuplicateKeyDetector;
import dev.weir.rule.AttributeKey;
import dev.weir.rule.Condition;
import dev.weir.rule.TargetType;
import dev.weir.rule.match.GlobSet;
import dev.weir.rule.match.HttpPatterns;
import dev.weir.rule.match.IpRange;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads one {@code when} or {@code unless}. */
final class ConditionReader {
  private static final List<String> KEY_FORMS =
      Arrays.asList("ip", "inbound", "header.NAME", "query.NAME", "cookie.NAME", "arg.N");

  private final TargetType target;
  private final KeyReader keyReader;
  private final Map<String, ConfigNode> settingsByKey = new HashMap<>();
  private final Map<AttributeKey, GlobSet> valuePatterns = new LinkedHashMap<>();
  private List<IpRange> clientRanges = Collections.emptyList();
  private HttpPatterns inboundPatterns = HttpPatterns.NONE;

  ConditionReader(TargetType target, KeyReader keyReader) {
    this.target = target;
    this.keyReader = keyReader;
  }

  Condition read(ConfigNode block) {
    readParts(block, "");
    return new Condition(valuePatterns, clientRanges, inboundPatterns);
  }

  /** Dots nest in HOCON, so {@code query.a.b} is parsed as nested blocks. */
  private void readParts(ConfigNode block, String prefix) {
    List<ConfigNode> entries = block.getEntries();
    if (entries.isEmpty()) {
      block.reportError(
          "has no condition; write one, such as { header.X-Tier = gold }, or remove it");
    }
    for (ConfigNode entry : entries) {
      if (hasValueInName(prefix + entry.name)) {
        // Reported on the block, because the entry's path would reveal the value in its name.
        block.reportError(
            "a name contains : or =; write the value after it, as in header.X-Tier = gold");
      } else if (entry.isBlock()) {
        readParts(entry, prefix + entry.name + ".");
      } else if (entry.checkFullyResolved()) {
        readPart(entry, prefix + entry.name);
      }
    }
  }

  private static boolean hasValueInName(String name) {
    boolean isQuery = KeySuggester.normalize(name.split("\\.", 2)[0]).equals("query");
    return !isQuery && (name.indexOf(':') >= 0 || name.indexOf('=') >= 0);
  }

  private void readPart(ConfigNode setting, String name) {
    if (KeySuggester.normalize(name).equals("inbound")) {
      if (target.isServer()) {
        setting.reportError(
            "does nothing on " + target + " rules; narrow the rule's pattern, or use except");
      } else if (checkFirstOccurrence(setting, "inbound")) {
        inboundPatterns = PatternReader.readInboundPatterns(setting.getNonEmptyItems());
      }
      return;
    }
    AttributeKey key = keyReader.read(setting, name, target, KEY_FORMS);
    if (key == null || !checkFirstOccurrence(setting, key.toString())) {
      return;
    }
    if (key.kind == AttributeKey.Kind.IP) {
      clientRanges = PatternReader.readIpRanges(setting.getNonEmptyItems());
    } else {
      valuePatterns.put(key, PatternReader.readValuePatterns(setting));
    }
  }

  private boolean checkFirstOccurrence(ConfigNode setting, String name) {
    ConfigNode first = settingsByKey.putIfAbsent(name, setting);
    if (first != null) {
      setting.reportError(DuplicateKeyDetector.formatMessage(first.location));
    }
    return first == null;
  }
}
