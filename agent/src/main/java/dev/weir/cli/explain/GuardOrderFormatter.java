package dev.weir.cli.explain;

import dev.weir.engine.plan.CallDescription;
import dev.weir.guard.registry.GuardTypes;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.FaultInjectionSpec;
import dev.weir.rule.GuardSpec;
import dev.weir.rule.PrioritySpec;
import dev.weir.rule.Rule;
import dev.weir.rule.RuleSet;
import dev.weir.rule.format.RuleFormatter;
import dev.weir.rule.text.TextFormat;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lists the guards of the rules that apply to one call, outermost first. */
final class GuardOrderFormatter {
  /** The guards that wrap all subsequent guards. */
  private static final List<String> WRAPPING_GUARDS =
      Arrays.asList("fallback", "deadline", "retry", "timeout");

  final List<String> steps = new ArrayList<>();

  /** The settings that have no effect because of another rule's setting, a mode or the date. */
  final List<String> inactiveSettings = new ArrayList<>();

  private final RuleSet rules;
  private final CallDescription call;
  private final List<Rule> applicableRules;
  private final Set<String> guards = new LinkedHashSet<>();

  GuardOrderFormatter(RuleSet rules, CallDescription call, List<Rule> applicableRules) {
    this.rules = rules;
    this.call = call;
    this.applicableRules = applicableRules;
    Comparator<Rule> bySpecificity = Comparator.comparingInt(rule -> -getSpecificity(rule));
    addExclusiveGuard(
        "fallback",
        rule ->
            rule.executionPolicy.fallback == null
                ? null
                : RuleFormatter.formatMasked(rule.executionPolicy.fallback),
        bySpecificity,
        "most specific");
    addExclusiveGuard(
        "deadline",
        rule -> formatDuration(rule.executionPolicy.deadlineNanos),
        Comparator.comparingLong(rule -> rule.executionPolicy.deadlineNanos),
        "shortest");
    addExclusiveGuard(
        "retry",
        rule ->
            rule.executionPolicy.retry == null
                ? null
                : RuleFormatter.formatMasked(rule.executionPolicy.retry, rule.selector.target),
        bySpecificity,
        "most specific");
    addAdmissionGuards();
    addExclusiveGuard(
        "timeout",
        rule -> formatDuration(rule.executionPolicy.timeoutNanos),
        Comparator.comparingLong(rule -> rule.executionPolicy.timeoutNanos),
        "shortest");
    addInnermostGuards();
  }

  /** Returns whether any guard wraps the subsequent ones. */
  boolean hasNesting() {
    return guards.stream().anyMatch(WRAPPING_GUARDS::contains);
  }

  /** Returns the guards as an expression, such as {@code retry(limit, timeout(the call))}. */
  String formatNesting() {
    StringBuilder prefix = new StringBuilder();
    StringBuilder suffix = new StringBuilder();
    for (String guard : guards) {
      boolean wraps = WRAPPING_GUARDS.contains(guard);
      prefix.append(guard).append(wraps ? "(" : ", ");
      suffix.append(wraps ? ")" : "");
    }
    return prefix + (call.getTarget().isServer() ? "the request" : "the call") + suffix;
  }

  private int getSpecificity(Rule rule) {
    return rule.selector.computeSpecificity(
        pattern -> call.isMatchedBy(rule, Collections.singletonList(pattern)));
  }

  private static @Nullable String formatDuration(long nanos) {
    return nanos == 0 ? null : "= " + TextFormat.formatDuration(nanos);
  }

  /**
   * Adds a guard that only the first rule in {@code order} supplies. If that rule is conditional,
   * the next rule is listed too.
   */
  private void addExclusiveGuard(
      String guard,
      Function<Rule, @Nullable String> settings,
      Comparator<Rule> order,
      String criterion) {
    List<Rule> sortedRules = new ArrayList<>(applicableRules);
    sortedRules.sort(order);
    Rule selectedRule = null;
    for (Rule rule : sortedRules) {
      String text = settings.apply(rule);
      if (text == null) {
        continue;
      }
      if (isObserving(rule) && guard.equals("deadline")) {
        addGuard(rule, guard, text);
      } else if (isObserving(rule)) {
        inactiveSettings.add(rule.name + ": " + guard + ", since the rule only observes");
      } else if (selectedRule != null && !isConditional(selectedRule)) {
        inactiveSettings.add(
            rule.name + ": " + guard + ", since " + selectedRule.name + " has the " + criterion);
      } else {
        addGuard(
            rule,
            guard,
            selectedRule == null ? text : text + ", if " + selectedRule.name + " does not apply");
        selectedRule = rule;
      }
    }
  }

  private void addAdmissionGuards() {
    List<Map.Entry<Rule, GuardSpec>> ruleGuards = new ArrayList<>();
    for (Rule rule : applicableRules) {
      rule.guards.forEach(spec -> ruleGuards.add(new SimpleImmutableEntry<>(rule, spec)));
    }
    ruleGuards.sort(
        Comparator.comparingInt(entry -> computeRank(entry.getKey(), entry.getValue())));
    for (Map.Entry<Rule, GuardSpec> entry : ruleGuards) {
      GuardSpec spec = entry.getValue();
      addGuard(
          entry.getKey(),
          (spec.isShared() ? "shared " : "") + spec.getName(),
          RuleFormatter.formatMasked(spec) + describeShedPriority(spec.getPriorities()));
    }
  }

  private int computeRank(Rule rule, GuardSpec spec) {
    return GuardTypes.getType(spec).computeRank(isObserving(rule), spec.isShared(), spec.partition);
  }

  private String describeShedPriority(@Nullable PrioritySpec priorities) {
    if (priorities != null && call.isSelectedBy(priorities.shedLast)) {
      return ", which sheds this call last";
    }
    return priorities != null && call.isSelectedBy(priorities.shedFirst)
        ? ", which sheds this call first"
        : "";
  }

  private void addInnermostGuards() {
    for (Rule rule : applicableRules) {
      FaultInjectionSpec faultInjection = rule.executionPolicy.faultInjection;
      if (faultInjection != null && isObserving(rule)) {
        inactiveSettings.add(rule.name + ": fault, since the rule only observes");
      } else if (faultInjection != null
          && faultInjection.untilEpochMillis <= System.currentTimeMillis()) {
        inactiveSettings.add(rule.name + ": fault, since its until has passed");
      } else if (faultInjection != null) {
        addGuard(rule, "fault", RuleFormatter.formatMasked(faultInjection));
      }
    }
    for (Rule rule : applicableRules) {
      if (rule.executionPolicy.sendsDeadline && !isObserving(rule)) {
        addStep(rule, "send-deadline in " + rules.deadlineHeader);
      }
      if (rule.executionPolicy.isReadOnly && isObserving(rule)) {
        inactiveSettings.add(rule.name + ": read-only, since the rule only observes");
      } else if (rule.executionPolicy.isReadOnly) {
        addStep(rule, "read-only, so the call is not a write");
      }
    }
  }

  private boolean isObserving(Rule rule) {
    return rules.getEffectiveMode(rule) == EnforcementMode.OBSERVE;
  }

  private static boolean isConditional(Rule rule) {
    return rule.selector.when != null || rule.selector.unless != null;
  }

  private void addGuard(Rule rule, String guard, String settings) {
    guards.add(guard);
    addStep(rule, guard + " " + settings);
  }

  private void addStep(Rule rule, String text) {
    String observing = isObserving(rule) ? " (observing)" : "";
    steps.add((steps.size() + 1) + ". " + rule.name + observing + ": " + text);
  }
}
