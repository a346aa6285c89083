package dev.weir.rule.text;

import java.util.List;
import java.util.Locale;

/** Formats and parses values in rules file syntax. */
public final class TextFormat {
  /** The duration that is written {@code forever}. */
  public static final long FOREVER_NANOS = Long.MAX_VALUE;

  private static final String[] UNITS = {"day", "h", "min", "s", "ms", "us", "ns"};
  private static final long[] UNIT_NANOS = {
    86_400_000_000_000L, 3_600_000_000_000L, 60_000_000_000L, 1_000_000_000L, 1_000_000L, 1_000L, 1L
  };

  private static final String[] CREDENTIAL_WORDS = {
    "auth", "token", "key", "secret", "passw", "session", "cookie", "credential"
  };

  private TextFormat() {}

  /** Formats {@code TOKEN_BUCKET} as {@code token-bucket}. */
  public static String formatEnum(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Formats {@code nanos} in the largest unit that divides it exactly. */
  public static String formatDuration(long nanos) {
    if (nanos == FOREVER_NANOS) {
      return "forever";
    }
    if (nanos == 0) {
      return "0s";
    }
    int unitIndex = 0;
    while (nanos % UNIT_NANOS[unitIndex] != 0) {
      unitIndex++;
    }
    return nanos / UNIT_NANOS[unitIndex] + UNITS[unitIndex];
  }

  /**
   * Formats a measured duration, rounded up, in the largest unit that it contains at least twice.
   * The smallest unit is ms.
   */
  public static String formatApproximateDuration(long nanos) {
    int unitIndex = 0;
    while (!UNITS[unitIndex].equals("ms") && nanos < 2 * UNIT_NANOS[unitIndex]) {
      unitIndex++;
    }
    return (nanos + UNIT_NANOS[unitIndex] - 1) / UNIT_NANOS[unitIndex] + UNITS[unitIndex];
  }

  /** {@code 1 rule}, {@code 2 rules}. */
  public static String formatCount(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /** Returns {@code items}, which must not be empty, as "a, b or c". */
  public static String formatAlternatives(List<?> items) {
    StringBuilder text = new StringBuilder().append(items.get(0));
    for (int i = 1; i < items.size(); i++) {
      text.append(i < items.size() - 1 ? ", " : " or ").append(items.get(i));
    }
    return text.toString();
  }

  /** Escapes each character that would break a line or hide part of it. */
  public static String escapeNonPrintable(String text) {
    StringBuilder escaped = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      int type = Character.getType(c);
      if (type == Character.CONTROL
          || type == Character.FORMAT
          || type == Character.LINE_SEPARATOR
          || type == Character.PARAGRAPH_SEPARATOR) {
        escaped.append("\\u").append(Integer.toHexString(0x10000 | c).substring(1));
      } else {
        escaped.append(c);
      }
    }
    return escaped.toString();
  }

  /** Returns whether a header or other key named {@code keyName} is likely to contain a secret. */
  public static boolean suggestsCredential(String keyName) {
    for (String word : CREDENTIAL_WORDS) {
      if (keyName.toLowerCase(Locale.ROOT).contains(word)) {
        return true;
      }
    }
    return false;
  }

  /** Includes no-break spaces, which pasted text often contains. */
  public static boolean isWhitespace(char c) {
    return c <= ' ' || (c > '~' && Character.isSpaceChar(c));
  }

  /**
   * Returns the value of an ASCII digit, or -1. {@code Character.digit} also accepts other scripts.
   */
  public static int parseDigit(int c, int radix) {
    return c < 128 ? Character.digit(c, radix) : -1;
  }

  /**
   * Returns the value of a string of decimal digits, or -1 if {@code text} is anything else or
   * exceeds {@code max}.
   */
  public static int parseDigits(String text, int max) {
    int value = text.isEmpty() ? -1 : 0;
    for (int i = 0; i < text.length(); i++) {
      int digit = parseDigit(text.charAt(i), 10);
      value = value * 10 + digit;
      if (digit < 0 || value > max) {
        return -1;
      }
    }
    return value;
  }
}
