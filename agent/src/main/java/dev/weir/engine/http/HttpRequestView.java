package dev.weir.engine.http;

import dev.weir.engine.plan.CallRequest;
import dev.weir.rule.AttributeKey;
import dev.weir.rule.match.HttpRoute;
import dev.weir.rule.match.UrlPath;
import dev.weir.rule.text.TextFormat;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An HTTP request, inbound or outbound. Reading it never touches its body. */
public abstract class HttpRequestView implements HttpRoute, CallRequest {
  private static final List<String> READ_METHODS = Arrays.asList("GET", "HEAD", "OPTIONS", "TRACE");

  /** Returns the value of each line of a header. {@code name} is in lower case. */
  public abstract List<String> getHeaderValues(String name);

  /** Returns the query as it was sent, without its question mark. */
  public abstract @Nullable String getRawQuery();

  /** Returns the remote address of an inbound request. */
  public @Nullable String getPeerAddress() {
    return null;
  }

  /** Returns the first value of a header, which is the one that applications read. */
  public final @Nullable String getFirstHeader(String name) {
    List<String> values = getHeaderValues(name);
    return values.isEmpty() ? null : values.get(0);
  }

  /** Returns null if the request has no value for {@code key}, or the value depends on a rule. */
  final @Nullable String getValue(AttributeKey key) {
    switch (key.kind) {
      case HOST:
        return getHost();
      case PATH:
        return getPath();
      case HEADER:
        return getFirstHeader(key.name);
      case QUERY:
        return getQueryParameter(key.name);
      case COOKIE:
        return getCookie(key.name);
      default:
        return null;
    }
  }

  public final @Nullable String getQueryParameter(String name) {
    String query = getRawQuery();
    if (query == null) {
      return null;
    }
    for (int start = 0, end; start <= query.length(); start = end + 1) {
      end = findPairEnd(query, '&', start);
      int equalsIndex = findNameEnd(query, start, end);
      if (decodeFormValue(query.substring(start, equalsIndex)).equals(name)) {
        return equalsIndex == end ? "" : decodeFormValue(query.substring(equalsIndex + 1, end));
      }
    }
    return null;
  }

  private static int findPairEnd(String text, char separator, int start) {
    int end = text.indexOf(separator, start);
    return end < 0 ? text.length() : end;
  }

  /** Searches only up to {@code end}, or a text with no equals sign would take quadratic time. */
  private static int findNameEnd(String text, int start, int end) {
    int index = start;
    while (index < end && text.charAt(index) != '=') {
      index++;
    }
    return index;
  }

  private static String decodeFormValue(String encoded) {
    return UrlPath.decode(encoded.replace('+', ' '));
  }

  public final @Nullable String getCookie(String name) {
    for (String line : getHeaderValues("cookie")) {
      for (int start = 0, end; start < line.length(); start = end + 1) {
        end = findPairEnd(line, ';', start);
        int equalsIndex = findNameEnd(line, start, end);
        if (equalsIndex > start
            && equalsIndex < end
            && line.substring(start, equalsIndex).trim().equals(name)) {
          String value = line.substring(equalsIndex + 1, end).trim();
          boolean isQuoted = value.length() > 1 && value.startsWith("\"") && value.endsWith("\"");
          return isQuoted ? value.substring(1, value.length() - 1) : value;
        }
      }
    }
    return null;
  }

  /** Whether its method is one that does not modify data. */
  @Override
  public final boolean isRead() {
    return READ_METHODS.contains(getMethod());
  }

  @Override
  public final @Nullable String extractTraceId() {
    return TraceIdExtractor.extractTraceId(this);
  }

  /** Whether a response with status 500 would be a SOAP fault. */
  public final boolean isSoap() {
    String contentType = getFirstHeader("content-type");
    return getFirstHeader("soapaction") != null
        || (contentType != null && contentType.contains("application/soap+xml"));
  }

  /**
   * Parses {@code value} as a non-negative integer, capped at {@code Integer.MAX_VALUE}. Returns -1
   * if it is invalid.
   */
  static long parseNonNegativeInteger(String value) {
    String digits = value.trim();
    long number = digits.isEmpty() ? -1 : 0;
    for (int i = 0; i < digits.length(); i++) {
      int digit = TextFormat.parseDigit(digits.charAt(i), 10);
      if (digit < 0) {
        return -1;
      }
      number = Math.min(Integer.MAX_VALUE, number * 10 + digit);
    }
    return number;
  }
}
