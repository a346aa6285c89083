package dev.weir.config.hocon;

import dev.weir.rule.text.TextFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Collects the validation errors of a rules file, so that they are reported together. */
public final class ValidationErrors {
  private static final int MAX_LISTED_ERRORS = 50;
  private static final int MAX_VALUE_LENGTH = 60;
  private static final int MAX_PATH_LENGTH = 200;
  private static final int MAX_MESSAGE_LENGTH = 400;

  /**
   * The first {@link #MAX_LISTED_ERRORS} messages, ordered by location and then by time of
   * detection.
   */
  private final TreeMap<Long, String> listedErrors = new TreeMap<>();

  private int nextSequenceNumber;
  private int errorCount;

  /**
   * Quotes and abbreviates {@code value} for a message. Must not be called with a possible secret.
   */
  public static String quote(String value) {
    return "'" + abbreviate(value, MAX_VALUE_LENGTH) + "'";
  }

  public void add(SourceLocation location, String path, String message) {
    String pathPrefix = path.isEmpty() ? "" : abbreviate(path, MAX_PATH_LENGTH) + ": ";
    listedErrors.put(
        (long) location.sequenceNumber << 32 | nextSequenceNumber++,
        location + ": " + pathPrefix + abbreviate(message, MAX_MESSAGE_LENGTH));
    errorCount++;
    if (listedErrors.size() > MAX_LISTED_ERRORS) {
      listedErrors.pollLastEntry();
    }
  }

  /** Adds an error that aborts parsing, and returns the exception to throw. */
  InvalidRulesException addFatal(SourceLocation location, String path, String message) {
    add(location, path, message);
    return toException();
  }

  /** Discards the errors that are located after {@code location}. */
  void discardAfter(SourceLocation location) {
    Map<Long, String> laterErrors = listedErrors.tailMap((location.sequenceNumber + 1L) << 32);
    errorCount -= laterErrors.size();
    laterErrors.clear();
  }

  public int getCount() {
    return errorCount;
  }

  public InvalidRulesException toException() {
    List<String> lines = new ArrayList<>();
    for (String line : listedErrors.values()) {
      lines.add(TextFormat.escapeNonPrintable(line));
    }
    if (errorCount > listedErrors.size()) {
      lines.add("and " + TextFormat.formatCount(errorCount - listedErrors.size(), "more error"));
    }
    return new InvalidRulesException(String.join("\n", lines));
  }

  /** Removes the middle of {@code text}, because a message ends with its hint. */
  private static String abbreviate(String text, int maxLength) {
    return text.length() <= maxLength
        ? text
        : text.substring(0, maxLength / 2) + "..." + text.substring(text.length() - maxLength / 2);
  }
}
