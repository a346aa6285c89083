package dev.weir.rule;

import dev.weir.rule.value.ValueObject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A named group of keys for which a guard has separate limits. */
public final class Tier extends ValueObject {
  public final String name;

  /** Keys, or patterns with {@code *}. */
  public final Set<String> keys;

  public Tier(String name, List<String> keys) {
    this.name = name;
    this.keys = new LinkedHashSet<>(keys);
  }

  @Override
  protected List<?> listValues() {
    return Arrays.asList(name, new ArrayList<>(keys));
  }
}
