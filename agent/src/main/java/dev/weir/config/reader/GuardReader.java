package dev.weir.config.reader;

import dev.weir.rule.GuardSpec;
import java.util.List;

/** The part of a guard type that reading a rule needs. {@code GuardType} implements it. */
public interface GuardReader {
  /** Returns the setting's name in a rule, which is also the {@code guard} label of its metrics. */
  String getName();

  /**
   * Returns the type's position among the guard types, from 0 to 1000. Lower values are acquired
   * and printed first.
   */
  int getOrder();

  /** Whether {@code setting}, which is present in a rule, configures any guard. */
  default boolean isEnabled(ConfigNode setting) {
    return true;
  }

  /** Returns a spec for each guard in {@code setting}, and reports validation errors to it. */
  List<GuardSpec> readSpecs(ConfigNode setting, PartitionReader partitionReader);

  /**
   * Whether a rule that has this setting may have {@code failure}. {@code specs} is empty if the
   * setting is not enabled.
   */
  default boolean usesFailureSettings(List<GuardSpec> specs) {
    return false;
  }
}
