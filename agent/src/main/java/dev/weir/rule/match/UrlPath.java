package dev.weir.rule.match;

import dev.weir.rule.text.TextFormat;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Normalizes URL paths, so that equivalent paths compare equal. */
public final class UrlPath {
  private UrlPath() {}

  /**
   * Decodes {@code rawPath} and removes parameters, dot segments, and repeated and trailing
   * slashes.
   */
  public static String normalize(String rawPath) {
    return isNormalized(rawPath) ? rawPath : resolveSegments(decode(stripParameters(rawPath)));
  }

  /**
   * Like {@link #normalize}, but returns null if there is a dot segment, because containers resolve
   * those differently.
   */
  public static @Nullable String normalizeUnlessDotSegment(String rawPath) {
    if (isNormalized(rawPath)) {
      return rawPath;
    }
    String path = decode(stripParameters(rawPath));
    boolean hasDotSegment =
        path.contains("/../")
            || path.contains("/./")
            || path.endsWith("/..")
            || path.endsWith("/.");
    return hasDotSegment ? null : resolveSegments(path);
  }

  /** Removes dot segments, and repeated and trailing slashes, from a decoded path. */
  public static String resolveSegments(String decoded) {
    if (isResolved(decoded)) {
      return decoded;
    }
    List<String> segments = new ArrayList<>();
    for (String segment : decoded.split("/", -1)) {
      if (segment.equals("..")) {
        if (!segments.isEmpty()) {
          segments.remove(segments.size() - 1);
        }
      } else if (!segment.isEmpty() && !segment.equals(".")) {
        segments.add(segment);
      }
    }
    return "/" + String.join("/", segments);
  }

  /**
   * Decodes percent escapes as UTF-8, and the {@code %uXXXX} escapes that Jetty also accepts. A
   * malformed escape is left unchanged, so that a request cannot bypass its rule by failing to
   * parse.
   */
  public static String decode(String rawPath) {
    if (rawPath.indexOf('%') < 0) {
      return rawPath;
    }
    StringBuilder text = new StringBuilder(rawPath.length());
    byte[] bytes = new byte[rawPath.length() / 3];
    int index = 0;
    while (index < rawPath.length()) {
      int byteCount = 0;
      for (int octet; (octet = parseEscape(rawPath, index, "%", 2)) >= 0; index += 3) {
        bytes[byteCount++] = (byte) octet;
      }
      int utf16Escape = byteCount > 0 ? -1 : parseEscape(rawPath, index, "%u", 4);
      if (byteCount > 0) {
        text.append(new String(bytes, 0, byteCount, StandardCharsets.UTF_8));
      } else if (utf16Escape >= 0) {
        text.append((char) utf16Escape);
        index += 6;
      } else {
        int next = rawPath.indexOf('%', index + 1);
        int end = next < 0 ? rawPath.length() : next;
        text.append(rawPath, index, end);
        index = end;
      }
    }
    return text.toString();
  }

  /** Returns the value of the escape at {@code index}, or -1 if there is none. */
  private static int parseEscape(String rawPath, int index, String prefix, int digitCount) {
    int start = index + prefix.length();
    if (start + digitCount > rawPath.length() || !rawPath.startsWith(prefix, index)) {
      return -1;
    }
    int value = 0;
    for (int i = start; i < start + digitCount; i++) {
      int digit = TextFormat.parseDigit(rawPath.charAt(i), 16);
      if (digit < 0) {
        return -1;
      }
      value = value * 16 + digit;
    }
    return value;
  }

  private static String stripParameters(String rawPath) {
    if (rawPath.indexOf(';') < 0) {
      return rawPath;
    }
    StringBuilder path = new StringBuilder(rawPath.length());
    boolean inParameters = false;
    for (int i = 0; i < rawPath.length(); i++) {
      char c = rawPath.charAt(i);
      inParameters = c == ';' || (inParameters && c != '/');
      if (!inParameters) {
        path.append(c);
      }
    }
    return path.toString();
  }

  private static boolean isNormalized(String rawPath) {
    return rawPath.indexOf('%') < 0 && rawPath.indexOf(';') < 0 && isResolved(rawPath);
  }

  /** For speed, returns false for any segment that begins with a dot. */
  private static boolean isResolved(String path) {
    return path.startsWith("/")
        && (path.length() == 1 || !path.endsWith("/"))
        && !path.contains("//")
        && !path.contains("/.");
  }
}
