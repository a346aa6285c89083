package dev.weir.inbound;

import java.util.ArrayList;
import java.util.List;

/** Request targets that some container might route to {@code /app/SEGMENT}. */
final class PathVariants {
  private static final List<String> PREFIXES =
      List.of(
          "/app/",
          "//app/",
          "/app//",
          "/%61pp/",
          "/app;a=b/",
          "/app/;a=b/",
          "/app/./",
          "/app/%2e/",
          "/app/x/../",
          "/x/../app/",
          "/app/x/%2e%2E/",
          "/app/x/..;a=b/",
          "/app/x;a=b/../",
          "/app/x//../",
          "/app/x%2F../",
          "/app/x%2Fy/../",
          "/app%2F",
          "/app\\");

  private static final List<String> SUFFIXES =
      List.of(
          "",
          "/",
          "//",
          "/.",
          ";a=b",
          ";a=%2F..",
          "?a=/../b",
          "#a",
          "/x/..",
          "//..",
          "/..;a=b",
          "/%2e%2e",
          "/x%2F..%2F..",
          "%20");

  private PathVariants() {}

  static List<String> generateVariants(String origin, String segment) {
    int firstChar = segment.charAt(0);
    String remainder = segment.substring(1);
    List<String> variants = new ArrayList<>();
    for (String prefix : PREFIXES) {
      SUFFIXES.forEach(suffix -> variants.add(prefix + segment + suffix));
      for (String escapeFormat : List.of("%%%02x", "%%%02X", "%%u%04x", "%%25%02x")) {
        variants.add(prefix + escapeFormat.formatted(firstChar) + remainder);
      }
      variants.add(origin + prefix + segment);
    }
    return variants;
  }
}
