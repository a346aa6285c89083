package dev.weir.rule.value;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An immutable object that equals any object of the same class with equal values. */
public abstract class ValueObject {
  /**
   * Returns the value of every field that is not derived from another. A reload ignores a change to
   * a field that is omitted here, which {@code RuleEqualityTest} detects.
   */
  protected abstract List<?> listValues();

  @Override
  @SuppressWarnings("EqualsGetClass") // Different subclasses may list equal values.
  public final boolean equals(@Nullable Object other) {
    return this == other
        || (other != null
            && getClass() == other.getClass()
            && listValues().equals(((ValueObject) other).listValues()));
  }

  @Override
  public final int hashCode() {
    return listValues().hashCode();
  }
}
