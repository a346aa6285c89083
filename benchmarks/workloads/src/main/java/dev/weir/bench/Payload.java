package dev.weir.bench;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The body size and headers of a client's call. The request and the response have the same headers.
 */
enum Payload {
  SMALL("2 bytes", 2, 0),
  LARGE("256 KB", 256 << 10, 0),
  HEADERS("40 headers", 2, 40);

  final String title;
  final int bodyBytes;
  private final int headerCount;

  Payload(String title, int bodyBytes, int headerCount) {
    this.title = title;
    this.bodyBytes = bodyBytes;
    this.headerCount = headerCount;
  }

  String getPath() {
    return "/items/" + name();
  }

  Map<String, String> createHeaders() {
    Map<String, String> headers = new LinkedHashMap<>();
    for (int i = 0; i < headerCount; i++) {
      headers.put("X-Detail-" + i, "a value of an ordinary length " + i);
    }
    return headers;
  }
}
