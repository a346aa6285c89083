package dev.weir.rule.index;

import dev.weir.rule.RuleSelector;

/**
 * Indexes the rules of one target type. Each implementation has lookup methods that take the parts
 * of its type's calls, and that return a value once for each rule whose patterns, {@code except}
 * and {@code sql} match. The caller applies conditions and modes.
 *
 * <p>Populate it on one thread, then publish it safely. The caller must not modify the results.
 */
public interface RuleIndex<V> {
  void add(RuleSelector selector, V value);
}
