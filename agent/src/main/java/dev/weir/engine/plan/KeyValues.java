package dev.weir.engine.plan;

import dev.weir.rule.AttributeKey;
import org.jspecify.annotations.Nullable;

/** A call's values for the keys by which rules partition calls. */
public interface KeyValues {
  /** Returns null if the call has no value for {@code key}. */
  @Nullable String getValue(AttributeKey key, ActiveRule rule);
}
