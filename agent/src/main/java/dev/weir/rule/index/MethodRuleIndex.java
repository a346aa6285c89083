package dev.weir.rule.index;

import dev.weir.rule.RuleSelector;
import dev.weir.rule.match.CallPattern;
import dev.weir.rule.match.MethodIndex;
import dev.weir.rule.match.MethodPattern;
import dev.weir.rule.match.MethodSignature;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Indexes method rules. */
public final class MethodRuleIndex<V> implements RuleIndex<V> {
  private final List<V> values = new ArrayList<>();

  // These two map a pattern to its rule's index in values.
  private final MethodIndex<Integer> patterns = new MethodIndex<>();
  private final MethodIndex<Integer> exclusions = new MethodIndex<>();

  @Override
  public void add(RuleSelector selector, V value) {
    Integer ruleIndex = values.size();
    values.add(value);
    for (CallPattern pattern : selector.patterns) {
      patterns.add((MethodPattern) pattern, ruleIndex);
    }
    for (CallPattern pattern : selector.exclusions) {
      exclusions.add((MethodPattern) pattern, ruleIndex);
    }
  }

  /** Returns the rules for the method that has all of {@code signatures}, in insertion order. */
  public List<V> find(Collection<MethodSignature> signatures) {
    Set<Integer> ruleIndexes = new TreeSet<>(patterns.find(signatures));
    ruleIndexes.removeAll(exclusions.find(signatures));
    List<V> matches = new ArrayList<>(ruleIndexes.size());
    for (int ruleIndex : ruleIndexes) {
      matches.add(values.get(ruleIndex));
    }
    return matches;
  }
}
