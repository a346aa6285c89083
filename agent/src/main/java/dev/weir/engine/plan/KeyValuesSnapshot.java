package dev.weir.engine.plan;

import dev.weir.rule.AttributeKey;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A copy of a call's key values. The request that they came from may be gone by a later attempt.
 */
public final class KeyValuesSnapshot implements KeyValues {
  private static final class Entry {
    final AttributeKey key;
    final RuleState ruleState;
    final @Nullable String value;

    Entry(AttributeKey key, RuleState ruleState, @Nullable String value) {
      this.key = key;
      this.ruleState = ruleState;
      this.value = value;
    }
  }

  private final List<Entry> entries = new ArrayList<>(2);

  public KeyValuesSnapshot(GuardChain chain, KeyValues source) {
    for (GuardBinding binding : chain.bindings) {
      for (AttributeKey key : binding.guard.partition.keys) {
        entries.add(new Entry(key, binding.rule.state, source.getValue(key, binding.rule)));
      }
    }
  }

  @Override
  public @Nullable String getValue(AttributeKey key, ActiveRule rule) {
    for (Entry entry : entries) {
      if (entry.ruleState == rule.state && entry.key.equals(key)) {
        return entry.value;
      }
    }
    return null;
  }
}
