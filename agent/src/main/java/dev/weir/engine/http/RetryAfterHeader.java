package dev.weir.engine.http;

import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.concurrent.TimeUnit;

/** Parses the {@code Retry-After} response header. */
final class RetryAfterHeader {
  private RetryAfterHeader() {}

  /** Returns the delay that {@code value} requests at {@code utcNanos}, or 0 if it is invalid. */
  static long parseDelayNanos(String value, long utcNanos) {
    long seconds = HttpRequestView.parseNonNegativeInteger(value);
    if (seconds >= 0) {
      return TimeUnit.SECONDS.toNanos(seconds);
    }
    try {
      long retryEpochSecond =
          ZonedDateTime.parse(value.trim(), DateTimeFormatter.RFC_1123_DATE_TIME).toEpochSecond();
      return Math.max(0, TimeUnit.SECONDS.toNanos(Math.max(0, retryEpochSecond)) - utcNanos);
    } catch (DateTimeParseException e) {
      return 0;
    }
  }
}
