package dev.weir.config.reader;

import dev.weir.config.hocon.HoconLexer;
import dev.weir.config.hocon.ValidationErrors;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A decimal number and the unit after it, such as {@code 1.5 s}. */
final class NumberWithUnit {
  private static final int MAX_DIGITS = 18;

  /** The number is {@code numerator / denominator}, in lowest terms. */
  final long numerator;

  final long denominator;

  /** In lower case, or empty. */
  final String unit;

  private NumberWithUnit(long numerator, long denominator, String unit) {
    long commonDivisor = gcd(numerator, denominator);
    this.numerator = numerator / commonDivisor;
    this.denominator = denominator / commonDivisor;
    this.unit = unit;
  }

  /**
   * Returns null if {@code source} does not start with a number. Throws {@link
   * IllegalArgumentException}, with a hint, if the number's separator is ambiguous.
   */
  static @Nullable NumberWithUnit parse(String source) {
    String text = trim(source);
    int pointIndex = skipDigits(text, 0);
    int end = text.startsWith(".", pointIndex) ? skipDigits(text, pointIndex + 1) : pointIndex;
    int decimalCount = Math.max(0, end - pointIndex - 1);
    if (pointIndex + decimalCount == 0) {
      return null;
    }
    boolean hasGroupSeparator =
        end + 1 < text.length()
            && (",._'".indexOf(text.charAt(end)) >= 0 || HoconLexer.isWhitespace(text.charAt(end)))
            && skipDigits(text, end + 1) > end + 1;
    if (hasGroupSeparator
        || (decimalCount == 3 && pointIndex > 0 && pointIndex <= 3 && text.charAt(0) != '0')) {
      throw new IllegalArgumentException(
          ValidationErrors.quote(text)
              + " is ambiguous; write 1500 with no separator, or 1.5 with a point");
    }
    if (pointIndex + decimalCount > MAX_DIGITS) {
      throw new IllegalArgumentException(
          ValidationErrors.quote(text) + " has too many digits; round it");
    }
    long denominator = 1;
    for (int i = 0; i < decimalCount; i++) {
      denominator *= 10;
    }
    long numerator =
        Long.parseLong(text.substring(0, pointIndex) + text.substring(end - decimalCount, end));
    return new NumberWithUnit(
        numerator, denominator, trim(text.substring(end)).toLowerCase(Locale.ROOT));
  }

  /**
   * Returns the number times {@code scale}, or -1 if that is not an integer or exceeds {@code max}.
   */
  long multiplyExact(long scale, long max) {
    return scale % denominator != 0 || numerator > max / (scale / denominator)
        ? -1
        : numerator * (scale / denominator);
  }

  static String trim(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && HoconLexer.isWhitespace(text.charAt(start))) {
      start++;
    }
    while (start < end && HoconLexer.isWhitespace(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  /** Returns the value of a string of 1 to 9 digits, or -1 for any other text. */
  static int parseNonNegativeInt(String text) {
    boolean valid = !text.isEmpty() && text.length() < 10 && skipDigits(text, 0) == text.length();
    return valid ? Integer.parseInt(text) : -1;
  }

  private static int skipDigits(String text, int from) {
    int end = from;
    while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
      end++;
    }
    return end;
  }

  private static long gcd(long a, long b) {
    return b == 0 ? a : gcd(b, a % b);
  }
}
