package dev.weir.rule.match;

import java.util.ArrayList;
import java.util.List;

/** Finds the method patterns that match a class, without a linear scan. */
public final class MethodIndex<V> {
  /** A pattern and its associated value. */
  public static final class Entry<V> {
    public final MethodPattern pattern;
    public final V value;

    private Entry(MethodPattern pattern, V value) {
      this.pattern = pattern;
      this.value = value;
    }
  }

  private final GlobTrie<Entry<V>> byType = new GlobTrie<>();
  private final GlobTrie<MethodPattern> byName = new GlobTrie<>();

  public void add(MethodPattern pattern, V value) {
    byType.add(Glob.compileText(pattern.typePattern), new Entry<>(pattern, value));
    byName.add(Glob.compileText(pattern.namePattern), pattern);
  }

  /** The caller must not change the list. */
  public List<Entry<V>> findByClass(String className) {
    return byType.find(MethodPattern.normalizeClassName(className));
  }

  /** Returns whether any pattern could match a method named {@code methodName}. */
  public boolean hasMethodName(String methodName) {
    return !byName.find(methodName).isEmpty();
  }

  /** Returns the values of the patterns that match any of one method's {@code signatures}. */
  public List<V> find(Iterable<MethodSignature> signatures) {
    List<V> values = new ArrayList<>(2);
    for (MethodSignature signature : signatures) {
      for (Entry<V> entry : findByClass(signature.className)) {
        if (entry.pattern.matchesName(signature.name)
            && entry.pattern.matchesParameters(signature.parameterTypes)) {
          values.add(entry.value);
        }
      }
    }
    return values;
  }
}
