package dev.weir.engine.context;

import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.BiPredicate;

/**
 * An identity map that removes its finished entries each time its size doubles, so that a long
 * method keeps only what is still in use, at a constant amortized cost. Not thread-safe.
 */
final class PruningMap<K, V> {
  private static final int MIN_PRUNE_SIZE = 16;

  private final IdentityHashMap<K, V> entries = new IdentityHashMap<>(2);
  private final BiPredicate<K, V> isFinished;
  private int pruneSize = MIN_PRUNE_SIZE;

  PruningMap(BiPredicate<K, V> isFinished) {
    this.isFinished = isFinished;
  }

  /** Returns whether {@code key} was absent. */
  boolean putIfAbsent(K key, V value) {
    if (entries.size() >= pruneSize) {
      pruneSize = Math.max(MIN_PRUNE_SIZE, 2 * prune().size());
    }
    return entries.putIfAbsent(key, value) == null;
  }

  void remove(K key) {
    entries.remove(key);
  }

  /** Does not prune, so a finished entry may count. */
  boolean isEmpty() {
    return entries.isEmpty();
  }

  /** Removes the finished entries, and returns the others. */
  Map<K, V> prune() {
    entries.entrySet().removeIf(entry -> isFinished.test(entry.getKey(), entry.getValue()));
    return entries;
  }
}
