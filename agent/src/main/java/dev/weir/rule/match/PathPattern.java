package dev.weir.rule.match;

import dev.weir.rule.text.TextFormat;
import dev.weir.rule.value.ValueObject;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The path of an inbound or outbound pattern. */
final class PathPattern extends ValueObject {
  final String text;
  final String glob;
  private final List<String> segments;

  PathPattern(String source) {
    if (source.indexOf('?') >= 0 || source.indexOf('#') >= 0) {
      throw new IllegalArgumentException(
          "a path is matched without its query; remove it, and use when { query.NAME = value }");
    }
    text = UrlPath.normalize(source);
    segments = Arrays.asList(text.substring(1).split("/", -1));
    for (String segment : segments) {
      int openIndex = segment.lastIndexOf('{');
      int closeIndex = segment.indexOf('}');
      if ((openIndex >= 0 || closeIndex >= 0)
          && (openIndex != 0 || closeIndex != segment.length() - 1 || closeIndex < 2)) {
        throw new IllegalArgumentException(
            "'" + segment + "' is not a whole named segment; write {name} between slashes, or *");
      }
      if (openIndex == 0 && segment.indexOf(':') >= 0) {
        throw new IllegalArgumentException(
            "'"
                + segment
                + "' contains a regular expression, which is not supported; write {name}");
      }
      if (openIndex == 0 && segments.indexOf(segment) != segments.lastIndexOf(segment)) {
        throw new IllegalArgumentException(segment + " is used twice; give each its own name");
      }
    }
    glob = Glob.compilePath(text);
  }

  /**
   * Returns whether the pattern has {@code {name}} at a fixed segment offset from its start or end.
   */
  boolean hasVariable(String name) {
    int index = segments.indexOf("{" + name + "}");
    return index >= 0
        && (hasFixedSegmentCount(0, index) || hasFixedSegmentCount(index, segments.size()));
  }

  /** Returns the segment of a matching {@code path} that corresponds to {@code {name}}. */
  @Nullable String extractVariable(String name, String path) {
    int index = segments.indexOf("{" + name + "}");
    if (index < 0) {
      return null;
    }
    int slashIndex = 0;
    if (hasFixedSegmentCount(0, index)) {
      for (int i = 0; i < index; i++) {
        slashIndex = path.indexOf('/', slashIndex + 1);
      }
    } else {
      slashIndex = path.length();
      for (int i = index; i < segments.size(); i++) {
        slashIndex = path.lastIndexOf('/', slashIndex - 1);
      }
    }
    int end = path.indexOf('/', slashIndex + 1);
    return path.substring(slashIndex + 1, end < 0 ? path.length() : end);
  }

  /** Percent-encodes the characters that a pattern cannot contain literally. */
  @Override
  public String toString() {
    StringBuilder escaped = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (TextFormat.isWhitespace(c) || "%?#;".indexOf(c) >= 0) {
        for (byte octet : String.valueOf(c).getBytes(StandardCharsets.UTF_8)) {
          escaped.append('%').append(Character.forDigit(octet >> 4 & 15, 16));
          escaped.append(Character.forDigit(octet & 15, 16));
        }
      } else {
        escaped.append(c);
      }
    }
    return escaped.toString();
  }

  private boolean hasFixedSegmentCount(int from, int to) {
    for (int i = from; i < to; i++) {
      if (segments.get(i).contains("**")) {
        return false;
      }
    }
    return true;
  }

  @Override
  protected List<?> listValues() {
    return Collections.singletonList(text);
  }
}
