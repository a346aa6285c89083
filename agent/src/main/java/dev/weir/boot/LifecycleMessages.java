package dev.weir.boot;

import dev.weir.engine.RuleSetDiff;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.FaultInjectionSpec;
import dev.weir.rule.Rule;
import dev.weir.rule.RuleSet;
import dev.weir.rule.format.RedisSpecFormatter;
import dev.weir.rule.text.TextFormat;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Formats the log lines for startup and for each reload. */
final class LifecycleMessages {
  private static final int MAX_LISTED_NAMES = 12;

  private LifecycleMessages() {}

  static String formatStartup(Path file, RuleSet rules) {
    List<String> descriptions = new ArrayList<>();
    for (Rule rule : rules.rules.subList(0, Math.min(MAX_LISTED_NAMES, rules.rules.size()))) {
      EnforcementMode mode = rules.getEffectiveMode(rule);
      descriptions.add(
          rule.name
              + " ("
              + rule.selector.target
              + " "
              + rule.selector.patterns.get(0)
              + (rule.selector.patterns.size() > 1 ? ", ..." : "")
              + (mode == EnforcementMode.ENFORCE ? ")" : "; " + mode + ")"));
    }
    String suffix =
        (rules.isDiscovering() ? "; recording traffic for suggest" : "")
            + (rules.remote == null
                ? ""
                : "; rules from " + rules.remote.location + " take over once they are read");
    return rules.rules.isEmpty()
        ? "protecting nothing: " + file + " has no rules" + suffix
        : "protecting with "
            + TextFormat.formatCount(rules.rules.size(), "rule")
            + " from "
            + file
            + ": "
            + formatNameList(descriptions, rules.rules.size())
            + suffix
            + formatActiveFaults(rules);
  }

  static String formatReload(String source, RuleSet before, RuleSet after, RuleSetDiff changes) {
    List<String> parts = new ArrayList<>();
    addNameList("added", changes.added, parts);
    addNameList("changed", changes.changed, parts);
    addNameList("removed", changes.removed, parts);
    if (before.mode != after.mode) {
      parts.add("mode is now " + after.mode);
    }
    if (!before.exempt.equals(after.exempt)) {
      parts.add("exempt changed");
    }
    if (!before.trustedProxies.equals(after.trustedProxies)) {
      parts.add("trusted-proxies changed");
    }
    if (!Objects.equals(before.deadlineHeader, after.deadlineHeader)) {
      parts.add("deadline-header changed");
    }
    for (String block : after.monitoring.listChangedBlocks(before.monitoring)) {
      parts.add(block + " changed");
    }
    if (after.remote == null && before.remote != null) {
      parts.add("remote removed");
    }
    if (after.remote != null && !after.remote.hasSameFetchSettings(before.remote)) {
      parts.add("remote is now " + after.remote.location);
    }
    if (!formatRedisSettings(before).equals(formatRedisSettings(after))) {
      parts.add("redis changed");
    }
    return "reloaded "
        + source
        + ": "
        + (parts.isEmpty() ? "no rule changed" : String.join("; ", parts))
        + formatActiveFaults(after);
  }

  private static String formatRedisSettings(RuleSet rules) {
    return rules.redis == null ? "" : RedisSpecFormatter.format(rules.redis, false);
  }

  /** Logged on every load, so that injected faults are not mistaken for real errors. */
  private static String formatActiveFaults(RuleSet rules) {
    List<String> activeFaults = new ArrayList<>();
    for (Rule rule : rules.rules) {
      FaultInjectionSpec faultInjection = rule.executionPolicy.faultInjection;
      if (faultInjection != null
          && rules.getEffectiveMode(rule) == EnforcementMode.ENFORCE
          && faultInjection.untilEpochMillis > System.currentTimeMillis()) {
        activeFaults.add(
            rule.name + " until " + Instant.ofEpochMilli(faultInjection.untilEpochMillis));
      }
    }
    List<String> parts = new ArrayList<>();
    addNameList("; fault injection is active on", activeFaults, parts);
    return String.join("", parts);
  }

  private static void addNameList(String label, List<String> names, List<String> parts) {
    if (!names.isEmpty()) {
      parts.add(
          label
              + " "
              + formatNameList(
                  names.subList(0, Math.min(MAX_LISTED_NAMES, names.size())), names.size()));
    }
  }

  private static String formatNameList(List<String> listedNames, int totalCount) {
    return String.join(", ", listedNames)
        + (totalCount > listedNames.size()
            ? " and " + (totalCount - listedNames.size()) + " more"
            : "");
  }
}
