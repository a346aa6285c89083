package dev.weir.config.reader;

import dev.weir.config.hocon.ParserLimits;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.ExecutionPolicySpec;
import dev.weir.rule.FailureSpec;
import dev.weir.rule.GuardSpec;
import dev.weir.rule.Rule;
import dev.weir.rule.RuleSelector;
import dev.weir.rule.TargetType;
import dev.weir.rule.text.TextFormat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one rule. */
final class RuleReader {
  private final List<? extends TargetType> targetTypes;

  /** In the order of the types. */
  private final List<GuardReader> guardReaders = new ArrayList<>();

  private final BlockSchema schema;

  RuleReader(List<? extends TargetType> targetTypes, List<? extends GuardReader> guardTypes) {
    this.targetTypes = targetTypes;
    StringBuilder guardNames = new StringBuilder();
    for (GuardReader guardType : guardTypes) {
      guardNames.append(guardType.getName()).append(' ');
      int index = guardReaders.size();
      while (index > 0 && guardReaders.get(index - 1).getOrder() > guardType.getOrder()) {
        index--;
      }
      guardReaders.add(index, guardType);
    }
    schema =
        new BlockSchema(
            RuleSelectorReader.listSettingNames(targetTypes)
                + " mode "
                + guardNames
                + "failure "
                + ExecutionPolicyReader.SETTING_NAMES);
  }

  /** Returns null after a validation error that prevents building the rule. */
  @Nullable Rule read(ConfigNode setting, KeyReader keyReader, boolean hasDeadlineHeader) {
    if (!setting.isBlock()) {
      setting.reportError("is not a rule; write name { inbound = \"/path\", limit = 100/s }");
      return null;
    }
    int previousErrorCount = setting.getErrorCount();
    checkName(setting);
    List<ConfigNode> entries = listOwnEntries(setting);
    if (entries.isEmpty() && setting.getErrorCount() > previousErrorCount) {
      return null;
    }
    ConfigBlock rule = schema.read(setting, entries);
    EnforcementMode mode = rule.getEnum("mode", EnforcementMode.values(), EnforcementMode.ENFORCE);
    RuleSelector selector = RuleSelectorReader.read(setting, rule, targetTypes, keyReader);
    if (selector == null) {
      return null;
    }
    PartitionReader partitionReader = new PartitionReader(selector, keyReader);
    List<GuardSpec> guards = new ArrayList<>();
    boolean hasAdmissionGuard = false;
    boolean hasFailureGuard = false;
    for (GuardReader guardReader : guardReaders) {
      ConfigNode guardSetting = rule.get(guardReader.getName());
      if (guardSetting != null) {
        boolean isEnabled = guardReader.isEnabled(guardSetting);
        List<GuardSpec> specs =
            isEnabled
                ? guardReader.readSpecs(guardSetting, partitionReader)
                : Collections.emptyList();
        guards.addAll(specs);
        hasAdmissionGuard |= isEnabled;
        hasFailureGuard |= guardReader.usesFailureSettings(specs);
      }
    }
    int errorCountBeforePolicy = setting.getErrorCount();
    ExecutionPolicySpec executionPolicy =
        ExecutionPolicyReader.read(rule, selector, hasAdmissionGuard, hasDeadlineHeader);
    if (!hasAdmissionGuard
        && executionPolicy.isEmpty()
        && setting.getErrorCount() == errorCountBeforePolicy) {
      rule.reportMissing(
          "has no guard; add one, such as limit, concurrency or breaker, or keep one and set mode = off");
    }
    return new Rule(
        setting.name,
        mode,
        selector,
        guards,
        readFailure(rule, selector.target, hasFailureGuard),
        executionPolicy);
  }

  /** Returns whether {@code setting} or a nested block has a target key. */
  boolean looksLikeRule(ConfigNode setting) {
    for (ConfigNode entry : setting.getEntries()) {
      for (TargetType target : targetTypes) {
        if (!entry.isBlock() && target.toString().equals(KeySuggester.normalize(entry.name))) {
          return true;
        }
      }
      if (!schema.hasKey(entry.name) && looksLikeRule(entry)) {
        return true;
      }
    }
    return false;
  }

  private static void checkName(ConfigNode rule) {
    if (NumberWithUnit.trim(rule.name).isEmpty()
        || rule.name.length() > ParserLimits.MAX_RULE_NAME_LENGTH
        || !TextFormat.escapeNonPrintable(rule.name).equals(rule.name)) {
      rule.reportError(
          "a rule's name goes into logs; use 1 to "
              + ParserLimits.MAX_RULE_NAME_LENGTH
              + " printable characters");
    }
  }

  /**
   * Returns the rule's settings, and reports other rules that a dotted name or a missing brace has
   * nested in it.
   */
  private List<ConfigNode> listOwnEntries(ConfigNode rule) {
    List<ConfigNode> entries = new ArrayList<>();
    for (ConfigNode entry : rule.getEntries()) {
      if (!schema.hasKey(entry.name)
          && looksLikeRule(entry)
          && !resemblesConditionKey(entry.name)) {
        entry.reportError(
            "is a rule inside a rule; put a name with dots in quotes, as in \"api.v1\", or add the"
                + " } that is missing above");
      } else {
        entries.add(entry);
      }
    }
    return entries;
  }

  /** A misspelled condition may contain {@code inbound}, and must not be mistaken for a rule. */
  private static boolean resemblesConditionKey(String name) {
    return KeySuggester.findClosest(name, Arrays.asList("when", "unless")) != null;
  }

  /**
   * {@code failure} is accepted with a guard that is {@code off}, so that one edit toggles the
   * guard.
   */
  private static FailureSpec readFailure(
      ConfigBlock rule, TargetType target, boolean hasFailureGuard) {
    ConfigNode failure = rule.get("failure");
    if (failure == null) {
      return FailureSpec.DEFAULT;
    }
    boolean isUsed =
        hasFailureGuard
            || rule.get("retry") != null
            || (rule.get("fallback") != null && !target.isServer());
    if (!isUsed) {
      rule.rejectIfPresent(
          "failure",
          "without a breaker"
              + (target.isServer() ? "" : ", retry, fallback")
              + " or count = failures; add one, or remove it");
    }
    return FailureReader.read(failure, target);
  }
}
