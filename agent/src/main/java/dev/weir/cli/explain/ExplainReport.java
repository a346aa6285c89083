package dev.weir.cli.explain;

import dev.weir.engine.plan.CallDescription;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.Rule;
import dev.weir.rule.RuleSelector;
import dev.weir.rule.RuleSet;
import dev.weir.rule.format.RuleFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Reports how a rule set would handle one call. */
final class ExplainReport {
  private final RuleSet rules;
  private final CallDescription call;
  private final List<Rule> applicableRules = new ArrayList<>();
  private final List<String> nearMisses = new ArrayList<>();

  ExplainReport(RuleSet rules, CallDescription call) {
    this.rules = rules;
    this.call = call;
    for (Rule rule : rules.rules) {
      if (rule.selector.target == call.getTarget()) {
        classifyRule(rule);
      }
    }
  }

  List<String> formatLines() {
    List<String> lines = new ArrayList<>();
    lines.add(call.getTarget() + " " + call);
    if (applicableRules.isEmpty()) {
      lines.add("");
      lines.add(
          call.isExempt(rules) ? "No rule applies: the request is exempt." : "No rule applies.");
    }
    addSection(lines, "Rules that apply:", formatSummaries());
    GuardOrderFormatter guardOrder = new GuardOrderFormatter(rules, call, applicableRules);
    addSection(lines, "Guards, in the order that they act:", guardOrder.steps);
    if (guardOrder.hasNesting()) {
      addSection(lines, "As they nest:", Collections.singletonList(guardOrder.formatNesting()));
    }
    addSection(lines, "Settings that do not act on this call:", guardOrder.inactiveSettings);
    addSection(lines, "Rules that do not apply:", nearMisses);
    if (!applicableRules.isEmpty() && !call.getTarget().isServer() && !rules.exempt.isEmpty()) {
      lines.add("");
      lines.add("None applies to a call made while serving an exempt request.");
    }
    return lines;
  }

  private void classifyRule(Rule rule) {
    if (call.isMatchedBy(rule)) {
      if (call.isExempt(rules)) {
        nearMisses.add(rule.name + ": the request is in exempt");
      } else if (rules.getEffectiveMode(rule) == EnforcementMode.OFF) {
        nearMisses.add(
            rule.name
                + ": "
                + (rule.mode == EnforcementMode.OFF ? "its" : "the top-level")
                + " mode is off");
      } else {
        applicableRules.add(rule);
      }
      return;
    }
    String reason =
        call.isMatchedBy(rule, rule.selector.patterns)
            ? "the call is in its except"
            : call.describeNearMiss(rule);
    if (reason != null) {
      nearMisses.add(rule.name + ": " + reason);
    }
  }

  private List<String> formatSummaries() {
    List<String> summaries = new ArrayList<>();
    for (Rule rule : applicableRules) {
      EnforcementMode mode = rules.getEffectiveMode(rule);
      RuleSelector selector = rule.selector;
      summaries.add(
          rule.name
              + ": "
              + mode
              + (mode == rule.mode ? "" : " (by the top-level mode)")
              + (selector.when == null
                  ? ""
                  : ", only when " + RuleFormatter.formatMasked(selector.when))
              + (selector.unless == null
                  ? ""
                  : ", unless " + RuleFormatter.formatMasked(selector.unless)));
    }
    return summaries;
  }

  private static void addSection(List<String> lines, String heading, List<String> entries) {
    if (!entries.isEmpty()) {
      lines.add("");
      lines.add(heading);
      entries.forEach(entry -> lines.add("  " + entry));
    }
  }
}
