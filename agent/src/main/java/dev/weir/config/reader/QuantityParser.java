package dev.weir.config.reader;

import dev.weir.config.hocon.ValidationErrors;
import dev.weir.rule.Rate;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Parses counts, durations, rates and percentages. */
public final class QuantityParser {
  private static final long MILLISECOND_NANOS = 1_000_000;
  private static final Map<String, Long> UNIT_NANOS = new HashMap<>();

  static {
    registerUnit(1, "ns nano nanos nanosecond nanoseconds");
    registerUnit(1000, "us micro micros microsecond microseconds");
    registerUnit(MILLISECOND_NANOS, "ms milli millis millisecond milliseconds");
    registerUnit(1000 * MILLISECOND_NANOS, "s sec secs second seconds");
    registerUnit(60_000 * MILLISECOND_NANOS, "m min mins minute minutes");
    registerUnit(3_600_000 * MILLISECOND_NANOS, "h hr hrs hour hours");
    registerUnit(86_400_000 * MILLISECOND_NANOS, "d day days");
  }

  private QuantityParser() {}

  private static void registerUnit(long nanos, String aliases) {
    for (String alias : aliases.split(" ", -1)) {
      UNIT_NANOS.put(alias, nanos);
    }
  }

  public static long parseCount(ConfigNode setting, long min, long max, long defaultValue) {
    try {
      String text = setting.getText();
      if (text != null) {
        NumberWithUnit number = NumberWithUnit.parse(text);
        long count = number == null || !number.unit.isEmpty() ? -1 : number.multiplyExact(1, max);
        require(count >= min, text, "a count; write a whole number from " + min + " to " + max);
        return count;
      }
    } catch (IllegalArgumentException e) {
      setting.reportError(e);
    }
    return defaultValue;
  }

  static long parseDurationNanos(ConfigNode setting, boolean allowsZero, long defaultValue) {
    try {
      String text = setting.getText();
      return text == null ? defaultValue : parseNanos(text, allowsZero);
    } catch (IllegalArgumentException e) {
      setting.reportError(e);
      return defaultValue;
    }
  }

  /** Parses a percentage, and returns it as a fraction from 0 to 1. */
  static double parsePercentage(ConfigNode setting, double defaultValue) {
    try {
      String text = setting.getText();
      if (text != null) {
        NumberWithUnit number = NumberWithUnit.parse(text);
        require(
            number != null && number.unit.equals("%"),
            text,
            "a percentage; write it with %, as in 50%");
        long hundredths = Objects.requireNonNull(number).multiplyExact(100, 10_000);
        require(hundredths > 0, text, "in range; write 0.01% to 100%, with two decimals at most");
        return hundredths / 10_000.0;
      }
    } catch (IllegalArgumentException e) {
      setting.reportError(e);
    }
    return defaultValue;
  }

  /** Returns null after reporting a validation error. */
  public static @Nullable Rate parseRate(ConfigNode setting) {
    try {
      String text = setting.getText();
      return text == null ? null : parseRate(text);
    } catch (IllegalArgumentException e) {
      setting.reportError(e);
      return null;
    }
  }

  private static Rate parseRate(String text) {
    NumberWithUnit count = NumberWithUnit.parse(text);
    if (count == null || !(count.unit.startsWith("/") || count.unit.startsWith("per"))) {
      throw createInvalidValueException(
          text, "a rate; write a count and a period, such as 100/s, 5/min or 5/10s");
    }
    String period = NumberWithUnit.trim(count.unit.substring(count.unit.startsWith("/") ? 1 : 3));
    require(
        UNIT_NANOS.containsKey(period) || NumberWithUnit.parse(period) != null,
        text,
        "a rate; end it with a period, such as /s, /min, /h, /day or /10s");
    long nanos = parseNanos(UNIT_NANOS.containsKey(period) ? "1" + period : period, false);
    require(
        count.numerator <= Rate.MAX_PERMITS && count.denominator <= Rate.MAX_NANOS / nanos,
        text,
        "in range; write a whole count of at most " + Rate.MAX_PERMITS + " in at most 3660 days");
    return new Rate(count.numerator, nanos * count.denominator);
  }

  private static long parseNanos(String text, boolean allowsZero) {
    NumberWithUnit number = NumberWithUnit.parse(text);
    Long unitNanos = number == null ? null : UNIT_NANOS.get(number.unit);
    if (allowsZero
        && number != null
        && number.numerator == 0
        && (unitNanos != null || number.unit.isEmpty())) {
      return 0;
    }
    if (number == null || unitNanos == null) {
      throw createInvalidValueException(
          text, "a duration; write a number and a unit: ms, s, min, h or day");
    }
    long nanos = number.multiplyExact(unitNanos, Rate.MAX_NANOS);
    require(nanos >= MILLISECOND_NANOS, text, "in range; write a duration from 1ms to 3660 days");
    return nanos;
  }

  private static void require(boolean condition, String text, String expectationAndHint) {
    if (!condition) {
      throw createInvalidValueException(text, expectationAndHint);
    }
  }

  private static IllegalArgumentException createInvalidValueException(
      String text, String expectationAndHint) {
    return new IllegalArgumentException(
        ValidationErrors.quote(text) + " is not " + expectationAndHint);
  }
}
