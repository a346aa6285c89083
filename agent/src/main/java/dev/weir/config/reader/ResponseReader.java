package dev.weir.config.reader;

import dev.weir.config.hocon.ParserLimits;
import dev.weir.rule.StaticResponse;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Reads the static response of a {@code fallback}. */
final class ResponseReader {
  private static final String CONTENT_TYPE = "Content-Type";
  private static final List<Integer> STATUSES_WITHOUT_BODY = Arrays.asList(204, 205, 304);

  /** These headers describe the transfer of the body, which the HTTP server or client controls. */
  private static final List<String> FRAMING_HEADERS =
      Arrays.asList(
          "content-length",
          "content-encoding",
          "transfer-encoding",
          "connection",
          "keep-alive",
          "trailer",
          "upgrade");

  private ResponseReader() {}

  static StaticResponse read(ConfigBlock fallback) {
    int status = (int) fallback.getCount("status", 200, 599, 200);
    ConfigNode bodySetting = fallback.get("body");
    String body = bodySetting == null ? "" : readBody(bodySetting, status);
    Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    ConfigNode contentTypeSetting = fallback.get("content-type");
    if (contentTypeSetting != null) {
      headers.put(CONTENT_TYPE, readHeaderValues(Collections.singletonList(contentTypeSetting)));
    }
    ConfigNode headerBlock = fallback.get("headers");
    if (headerBlock != null) {
      addHeaders(headerBlock, headers);
    }
    if (!body.isEmpty()) {
      String trimmedBody = NumberWithUnit.trim(body);
      String mediaType =
          trimmedBody.startsWith("{") || trimmedBody.startsWith("[")
              ? "application/json"
              : "text/plain";
      headers.putIfAbsent(CONTENT_TYPE, Collections.singletonList(mediaType + "; charset=utf-8"));
    }
    return new StaticResponse(status, headers, body.getBytes(StandardCharsets.UTF_8));
  }

  static boolean isFramingHeader(String header) {
    return FRAMING_HEADERS.contains(header.toLowerCase(Locale.ROOT));
  }

  private static String readBody(ConfigNode setting, int status) {
    if (setting.isBlock() || setting.isList()) {
      setting.reportError(
          "must be text; put JSON between triple quotes, as in \"\"\"{\"a\": 1}\"\"\"");
      return "";
    }
    String body = setting.getText(ParserLimits.MAX_BODY_LENGTH);
    if (body != null && !body.isEmpty() && STATUSES_WITHOUT_BODY.contains(status)) {
      setting.reportError("a " + status + " response has no body; remove it, or use status = 200");
    }
    return body == null ? "" : body;
  }

  static void addHeaders(ConfigNode block, Map<String, List<String>> headers) {
    if (!block.isBlock()) {
      block.reportError("must be a block; write headers { Cache-Control = no-store }");
    }
    for (ConfigNode header : block.getEntries()) {
      if (header.isAbsent()) {
        continue;
      }
      if (!KeyReader.isHttpToken(header.name)) {
        header.reportError(
            "this is not a header's name; write the name alone, as in Cache-Control");
      } else if (isFramingHeader(header.name)) {
        header.reportError("is a framing header, which cannot be configured; remove it");
      } else if (headers.put(header.name, readHeaderValues(header.getNonEmptyItems())) != null) {
        header.reportError("is written twice; keep one");
      }
    }
  }

  /** A value may be a secret, so no error message quotes it. */
  private static List<String> readHeaderValues(List<ConfigNode> items) {
    List<String> values = new ArrayList<>(items.size());
    for (ConfigNode item : items) {
      String text = item.getText();
      if (text != null && isPrintableAscii(text)) {
        values.add(text.trim());
      } else if (text != null) {
        item.reportError("a header's value is one line of ASCII; remove or encode what is not");
      }
    }
    return values;
  }

  private static boolean isPrintableAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
        return false;
      }
    }
    return true;
  }
}
