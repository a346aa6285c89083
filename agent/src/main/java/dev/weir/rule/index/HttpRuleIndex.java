package dev.weir.rule.index;

import dev.weir.rule.RuleSelector;
import dev.weir.rule.match.CallPattern;
import dev.weir.rule.match.HttpPattern;
import dev.weir.rule.match.HttpPatterns;
import dev.weir.rule.match.HttpRoute;
import dev.weir.rule.match.RouteIndex;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Indexes inbound rules or outbound rules, never both. */
public final class HttpRuleIndex<V> implements RuleIndex<V> {
  private final RouteIndex<V> routes = new RouteIndex<>();

  /** A rule's patterns have consecutive indexes and share one entry. */
  private final List<RuleEntry> rulesByPatternIndex = new ArrayList<>();

  private boolean hasExclusions;

  private static final class RuleEntry {
    final HttpPatterns exclusions;

    RuleEntry(List<CallPattern> exclusions) {
      this.exclusions = exclusions.isEmpty() ? HttpPatterns.NONE : new HttpPatterns(exclusions);
    }
  }

  @Override
  public void add(RuleSelector selector, V value) {
    RuleEntry rule = new RuleEntry(selector.exclusions);
    hasExclusions |= !selector.exclusions.isEmpty();
    for (CallPattern pattern : selector.patterns) {
      routes.add((HttpPattern) pattern, value);
      rulesByPatternIndex.add(rule);
    }
  }

  /** Returns the rules in insertion order. Each entry holds its rule's first matching pattern. */
  public List<RouteIndex.Entry<V>> find(HttpRoute route) {
    List<RouteIndex.Entry<V>> matches = routes.find(route);
    if (matches.isEmpty()) {
      return matches;
    }
    if (matches.size() == 1) {
      boolean isExcluded =
          hasExclusions
              && rulesByPatternIndex.get(matches.get(0).insertionIndex).exclusions.matches(route);
      return isExcluded ? Collections.emptyList() : matches;
    }
    // A list of several matches is not shared, so it can be sorted and filtered in place.
    matches.sort(null);
    int keptCount = 0;
    RuleEntry previousRule = null;
    for (int i = 0; i < matches.size(); i++) {
      RouteIndex.Entry<V> entry = matches.get(i);
      RuleEntry rule = rulesByPatternIndex.get(entry.insertionIndex);
      if (!rule.equals(previousRule) && !rule.exclusions.matches(route)) {
        matches.set(keptCount++, entry);
      }
      previousRule = rule;
    }
    while (matches.size() > keptCount) {
      matches.remove(matches.size() - 1);
    }
    return matches;
  }
}
