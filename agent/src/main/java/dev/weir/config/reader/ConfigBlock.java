package dev.weir.config.reader;

import java.util.Collections;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings of one block, by canonical name. */
public final class ConfigBlock {
  private final ConfigNode node;
  private final Map<String, ConfigNode> settings;
  private final boolean hasOnlyKnownKeys;

  ConfigBlock(ConfigNode node, Map<String, ConfigNode> settings, boolean hasOnlyKnownKeys) {
    this.node = node;
    this.settings = settings;
    this.hasOnlyKnownKeys = hasOnlyKnownKeys;
  }

  /** Reads {@code limit = 5/s} as {@code limit { rate = 5/s }}. */
  public static ConfigBlock readBlockOrShorthand(
      ConfigNode setting, BlockSchema schema, String shorthandKey) {
    return setting.isBlock()
        ? schema.read(setting)
        : new ConfigBlock(setting, Collections.singletonMap(shorthandKey, setting), true);
  }

  public @Nullable ConfigNode get(String name) {
    ConfigNode setting = settings.get(name);
    return setting == null || setting.isAbsent() ? null : setting;
  }

  /** Like {@link #get}, but also returns a setting whose value is an explicit {@code null}. */
  @Nullable ConfigNode getIncludingNull(String name) {
    ConfigNode setting = settings.get(name);
    return setting != null && setting.isNull() ? setting : get(name);
  }

  /** Returns whether the setting is present and not {@code off}. */
  boolean isSet(String name) {
    ConfigNode setting = get(name);
    return setting != null && !setting.isOff();
  }

  /**
   * Like {@link #get}, but reports an error and returns null if an unset variable removed any part
   * of the value. For settings that select a rule's calls.
   */
  public @Nullable ConfigNode getFullyResolved(String name) {
    ConfigNode setting = settings.get(name);
    return setting == null || !setting.checkFullyResolved() ? null : get(name);
  }

  public @Nullable ConfigNode getRequired(String name, String example) {
    ConfigNode setting = get(name);
    if (setting == null) {
      reportMissing("has no " + name + "; add one, such as " + name + " = " + example);
    }
    return setting;
  }

  /**
   * Reports a missing setting, unless the block has an unknown key, which may be a misspelling of
   * it.
   */
  void reportMissing(String message) {
    if (hasOnlyKnownKeys) {
      node.reportError(message);
    }
  }

  /**
   * Reports that the setting has no effect, if it is present. {@code contextAndHint} has the form
   * {@code context; hint}.
   */
  public void rejectIfPresent(String name, String contextAndHint) {
    ConfigNode setting = get(name);
    if (setting != null) {
      setting.reportError("does nothing " + contextAndHint);
    }
  }

  public <E extends Enum<E>> E getEnum(String name, E[] choices, E defaultValue) {
    ConfigNode setting = get(name);
    return setting == null ? defaultValue : setting.getEnum(choices, defaultValue);
  }

  public long getCount(String name, long min, long max, long defaultValue) {
    ConfigNode setting = get(name);
    return setting == null
        ? defaultValue
        : QuantityParser.parseCount(setting, min, max, defaultValue);
  }

  public long getDurationNanos(String name, long defaultValue) {
    ConfigNode setting = get(name);
    return setting == null
        ? defaultValue
        : QuantityParser.parseDurationNanos(setting, false, defaultValue);
  }

  /** Returns 0 if the setting is absent, zero, {@code none} or {@code off}. */
  public long getDurationNanosOrZero(String name) {
    ConfigNode setting = get(name);
    // An invalid value yields 1, not 0, so that settings which depend on this one report no false
    // errors.
    return setting == null || setting.isOff()
        ? 0
        : QuantityParser.parseDurationNanos(setting, true, 1);
  }

  public double getPercentage(String name, double defaultValue) {
    ConfigNode setting = get(name);
    return setting == null ? defaultValue : QuantityParser.parsePercentage(setting, defaultValue);
  }

  public boolean getBoolean(String name) {
    ConfigNode setting = get(name);
    if (setting != null && !setting.isOn() && !setting.isOff()) {
      setting.reportInvalidValue("a boolean; write true or false");
    }
    return setting != null && setting.isOn();
  }
}
