package dev.weir.rule.match;

import dev.weir.rule.value.ValueObject;
import java.util.Collections;
import java.util.List;

/** A set of patterns in which {@code *} matches any sequence of characters. */
public final class GlobSet extends ValueObject {
  public final List<String> patterns;
  private final GlobTrie<String> trie = new GlobTrie<>();

  /**
   * Throws {@link IllegalArgumentException}, with a hint, if a pattern exceeds the limits of {@link
   * Glob}.
   */
  public GlobSet(List<String> patterns) {
    this.patterns = patterns;
    for (String pattern : patterns) {
      trie.add(Glob.compileText(pattern), pattern);
    }
  }

  public boolean matches(String text) {
    return !trie.find(text).isEmpty();
  }

  @Override
  protected List<?> listValues() {
    return Collections.singletonList(patterns);
  }
}
