package dev.weir.rule.format;

import dev.weir.rule.AttributeKey;
import dev.weir.rule.Condition;
import dev.weir.rule.FailureSpec;
import dev.weir.rule.FallbackSpec;
import dev.weir.rule.FaultInjectionSpec;
import dev.weir.rule.GuardSpec;
import dev.weir.rule.RetrySpec;
import dev.weir.rule.Rule;
import dev.weir.rule.RuleSelector;
import dev.weir.rule.RuleSet;
import dev.weir.rule.TargetType;
import dev.weir.rule.match.GlobSet;
import dev.weir.rule.settings.RedisSpec;
import dev.weir.rule.text.HoconWriter;
import dev.weir.rule.text.TextFormat;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Formats rules as HOCON, in a stable order and with defaults applied. Parsing the unmasked output
 * gives equal rules.
 */
public final class RuleFormatter {
  private static final RuleFormatter UNMASKED = new RuleFormatter(false);
  private static final RuleFormatter MASKED = new RuleFormatter(true);

  private final boolean masksSecrets;
  private final GuardFormatter guardFormatter;
  private final ExecutionPolicyFormatter policyFormatter;

  private RuleFormatter(boolean masksSecrets) {
    this.masksSecrets = masksSecrets;
    guardFormatter = new GuardFormatter(masksSecrets);
    policyFormatter = new ExecutionPolicyFormatter(guardFormatter);
  }

  /** The result contains secrets. Never log it. */
  public static String format(Rule rule) {
    return UNMASKED.formatRule(rule);
  }

  /** The result contains secrets. Never log it. */
  public static String format(RuleSet rules) {
    return UNMASKED.formatRuleSet(rules);
  }

  /** Masks credentials, and the header, cookie, query and argument values that identify callers. */
  public static String formatMasked(RuleSet rules) {
    return MASKED.formatRuleSet(rules);
  }

  /** Formats on a single line, as do the overloads for the other parts of a rule. */
  public static String formatMasked(Condition condition) {
    return MASKED.formatCondition(condition);
  }

  public static String formatMasked(GuardSpec guard) {
    return HoconWriter.formatInlineBlock(guard.formatSettings(true));
  }

  public static String formatMasked(RetrySpec retry, TargetType target) {
    return HoconWriter.formatInlineBlock(MASKED.policyFormatter.formatRetry(retry, target));
  }

  public static String formatMasked(FallbackSpec fallback) {
    return HoconWriter.formatInlineBlock(MASKED.policyFormatter.formatFallback(fallback));
  }

  public static String formatMasked(FaultInjectionSpec fault) {
    return HoconWriter.formatInlineBlock(MASKED.policyFormatter.formatFaultInjection(fault));
  }

  private String formatRuleSet(RuleSet ruleSet) {
    List<String> rules = new ArrayList<>(ruleSet.rules.size());
    for (Rule rule : ruleSet.rules) {
      rules.add(formatRule(rule));
    }
    RedisSpec redis = ruleSet.getEffectiveRedis();
    return ("mode = " + ruleSet.mode + "\n")
        + ("trusted-proxies = " + HoconWriter.formatList(ruleSet.trustedProxies) + "\n")
        + ("exempt = " + HoconWriter.formatList(ruleSet.exempt.patterns) + "\n")
        + (ruleSet.deadlineHeader == null
            ? ""
            : "deadline-header = " + HoconWriter.quote(ruleSet.deadlineHeader) + "\n")
        + ruleSet.monitoring.formatSettings(masksSecrets)
        + (ruleSet.remote == null ? "" : ruleSet.remote.formatSettings(masksSecrets))
        + (redis == null ? "" : RedisSpecFormatter.format(redis, masksSecrets))
        + HoconWriter.formatMultiline("rules {", rules, "}\n");
  }

  private String formatRule(Rule rule) {
    List<String> settings = formatSelector(rule.selector);
    settings.add("mode = " + rule.mode);
    settings.addAll(formatGuards(rule.guards));
    settings.addAll(policyFormatter.formatPolicy(rule.executionPolicy, rule.selector.target));
    List<String> failure = formatFailure(rule.failure);
    if (!failure.isEmpty()) {
      // The reader rejects a failure block that nothing uses, unless the rule names a breaker.
      if (!rule.hasGuard("breaker")) {
        settings.add("breaker = off");
      }
      settings.add(HoconWriter.formatMultiline("failure {", failure, "}"));
    }
    return HoconWriter.formatMultiline(HoconWriter.formatKey(rule.name) + " {", settings, "}");
  }

  /** Formats a block for each guard type, or a list of blocks if it has several guards. */
  private List<String> formatGuards(List<GuardSpec> guards) {
    List<String> settings = new ArrayList<>();
    List<String> blocks = new ArrayList<>();
    for (int i = 0; i < guards.size(); i++) {
      GuardSpec guard = guards.get(i);
      List<String> lines = new ArrayList<>(guard.formatSettings(masksSecrets));
      lines.addAll(guard.formatComments());
      blocks.add(HoconWriter.formatMultiline("{", lines, "}"));
      String name = guard.getName();
      if (i + 1 == guards.size() || !guards.get(i + 1).getName().equals(name)) {
        settings.add(
            blocks.size() == 1
                ? name + " " + blocks.get(0)
                : HoconWriter.formatMultiline(name + " = [", blocks, "]"));
        blocks.clear();
      }
    }
    return settings;
  }

  private List<String> formatSelector(RuleSelector selector) {
    List<String> settings = new ArrayList<>();
    settings.add(selector.target + " = " + HoconWriter.formatList(selector.patterns));
    if (!selector.exclusions.isEmpty()) {
      settings.add("except = " + HoconWriter.formatList(selector.exclusions));
    }
    if (selector.target.executesSql()) {
      settings.add("on = " + (selector.onConnect ? "connect" : "statement"));
    }
    if (selector.sqlPatterns != null) {
      settings.add("sql = " + HoconWriter.formatList(selector.sqlPatterns.patterns));
    }
    if (selector.when != null) {
      settings.add("when " + formatCondition(selector.when));
    }
    if (selector.unless != null) {
      settings.add("unless " + formatCondition(selector.unless));
    }
    return settings;
  }

  private String formatCondition(Condition condition) {
    List<String> parts = new ArrayList<>();
    for (Map.Entry<AttributeKey, GlobSet> part : condition.valuePatterns.entrySet()) {
      AttributeKey key = part.getKey();
      String name = key.kind == AttributeKey.Kind.ARG ? key.name : HoconWriter.formatKey(key.name);
      parts.add(
          TextFormat.formatEnum(key.kind)
              + "."
              + name
              + " = "
              + guardFormatter.formatKeyValues(key, part.getValue().patterns));
    }
    if (!condition.clientRanges.isEmpty()) {
      parts.add("ip = " + HoconWriter.formatList(condition.clientRanges));
    }
    if (!condition.inboundPatterns.isEmpty()) {
      parts.add("inbound = " + HoconWriter.formatList(condition.inboundPatterns.patterns));
    }
    Collections.sort(parts);
    return HoconWriter.formatInlineBlock(parts);
  }

  private List<String> formatFailure(FailureSpec failure) {
    List<String> settings = new ArrayList<>();
    if (failure.statuses != null) {
      settings.add("statuses = " + HoconWriter.formatList(formatStatusRanges(failure.statuses)));
    }
    if (failure.exceptions != null) {
      settings.add("exceptions = " + HoconWriter.formatList(new TreeSet<>(failure.exceptions)));
    }
    for (Map.Entry<String, GlobSet> header : new TreeMap<>(failure.headers).entrySet()) {
      String values =
          guardFormatter.formatHeaderValues(header.getKey(), header.getValue().patterns);
      settings.add("headers." + HoconWriter.formatKey(header.getKey()) + " = " + values);
    }
    List<String> ignored = formatStatusRanges(failure.ignoredStatuses);
    ignored.addAll(new TreeSet<>(failure.ignoredExceptions));
    if (!ignored.isEmpty()) {
      settings.add("ignore = " + HoconWriter.formatList(ignored));
    }
    return settings;
  }

  private static List<String> formatStatusRanges(BitSet statuses) {
    List<String> ranges = new ArrayList<>();
    int first = statuses.nextSetBit(0);
    while (first >= 0) {
      int last = statuses.nextClearBit(first) - 1;
      ranges.add(first == last ? Integer.toString(first) : first + "-" + last);
      first = statuses.nextSetBit(last + 1);
    }
    return ranges;
  }
}
