package dev.weir.rule;

import dev.weir.rule.text.TextFormat;

/** How strictly a rule is applied, in ascending order. */
public enum EnforcementMode {
  OFF,
  OBSERVE,
  ENFORCE;

  public EnforcementMode capAt(EnforcementMode maxMode) {
    return compareTo(maxMode) <= 0 ? this : maxMode;
  }

  @Override
  public String toString() {
    return TextFormat.formatEnum(this);
  }
}
