package dev.weir.engine.http;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Extracts a request's trace id. Only hexadecimal digits are accepted, whatever the client sent.
 */
public final class TraceIdExtractor {
  private static final Pattern W3C_PATTERN =
      Pattern.compile("\\p{XDigit}{2}-((?!0{32})\\p{XDigit}{32})-\\p{XDigit}{16}-");
  private static final Pattern B3_PATTERN =
      Pattern.compile("((?!0+\\b)(?:\\p{XDigit}{32}|\\p{XDigit}{16}))(?:-|$)");

  private TraceIdExtractor() {}

  public static @Nullable String extractTraceId(HttpRequestView request) {
    String traceId = parseTraceId(W3C_PATTERN, request.getFirstHeader("traceparent"));
    if (traceId == null) {
      traceId = parseTraceId(B3_PATTERN, request.getFirstHeader("b3"));
    }
    return traceId == null
        ? parseTraceId(B3_PATTERN, request.getFirstHeader("x-b3-traceid"))
        : traceId;
  }

  private static @Nullable String parseTraceId(Pattern format, @Nullable String header) {
    if (header == null) {
      return null;
    }
    Matcher matcher = format.matcher(header.trim());
    return matcher.lookingAt() ? matcher.group(1).toLowerCase(Locale.ROOT) : null;
  }
}
