package dev.weir.config.reader;

import dev.weir.config.hocon.DuplicateKeyDetector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The setting names that one kind of block accepts. */
public final class BlockSchema {

  private final Map<String, String> namesByNormalizedName = new LinkedHashMap<>();

  /** {@code names} is a space-separated list. */
  public BlockSchema(String names) {
    for (String name : names.split(" ", -1)) {
      namesByNormalizedName.put(KeySuggester.normalize(name), name);
    }
  }

  public ConfigBlock read(ConfigNode block) {
    if (!block.isBlock()) {
      block.reportError(
          "must be a block; write { name = value } with "
              + String.join(", ", namesByNormalizedName.values()));
    }
    return read(block, block.getEntries());
  }

  public ConfigBlock read(ConfigNode block, List<ConfigNode> entries) {
    Map<String, ConfigNode> settings = new HashMap<>();
    List<ConfigNode> unknownEntries = new ArrayList<>(0);
    for (ConfigNode entry : entries) {
      String name = namesByNormalizedName.get(KeySuggester.normalize(entry.name));
      ConfigNode first = name == null ? null : settings.putIfAbsent(name, entry);
      if (name == null) {
        unknownEntries.add(entry);
      } else if (first != null) {
        entry.reportError(DuplicateKeyDetector.formatMessage(first.location));
      }
    }
    for (ConfigNode entry : unknownEntries) {
      entry.reportError(
          "is not a setting here; "
              + KeySuggester.formatHint(entry.name, namesByNormalizedName.values()));
      // Reading the entry under the suggested name reports its own errors and avoids false ones.
      String closestName = KeySuggester.findClosest(entry.name, namesByNormalizedName.values());
      if (closestName != null) {
        settings.putIfAbsent(closestName, entry);
      }
    }
    return new ConfigBlock(block, settings, block.isBlock() && unknownEntries.isEmpty());
  }

  boolean hasKey(String name) {
    return namesByNormalizedName.containsKey(KeySuggester.normalize(name));
  }
}
